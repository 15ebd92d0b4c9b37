/** `capfind/runtime/ai-sdk`: the Vercel AI SDK as a host. Only this entry imports `ai`. */

import {
  type CallSettings,
  generateText,
  type JSONSchema7,
  jsonSchema,
  type LanguageModel,
  stepCountIs,
  type Tool,
  type ToolExecutionOptions,
  type ToolSet,
} from "ai";
import { CapfindError } from "../errors.js";
import type { Host, HostTool, ModelAnswer, ModelRun, ToolCall, ToolResult, ToolSpec } from "./host.js";
import type { Session } from "./session.js";

export interface AiSdkHostOptions extends Pick<Host, "authorize" | "confirm"> {
  model: LanguageModel;
  /** Each needs an `execute`. Its `needsApproval` leads to `confirm`. */
  tools?: ToolSet;
  /** Passed to `generateText`. */
  settings?: Omit<CallSettings, "abortSignal"> & Pick<Parameters<typeof generateText>[0], "providerOptions">;
}

/** A host that runs each skill through the SDK's own tool loop. */
export function aiSdkHost(options: AiSdkHostOptions): Host {
  const { tools = {}, authorize, confirm } = options;
  return {
    tools: Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, hostToolOf(name, tool)])),
    runModel: (run) => runLoop(run, options),
    async authorize(call) {
      const permission = authorize ? await authorize(call) : "allow";
      return permission === "allow" && (await needsApproval(tools[call.tool], call)) ? "ask" : permission;
    },
    confirm,
  };
}

/** `search_skills` and `Skill`, to put beside your own tools in `generateText` or `streamText`. */
export function skillTools(session: Session): ToolSet {
  const entries = session.tools.map((spec) => [
    spec.name,
    runtimeToolOf(spec, (input, context) => session.tool(spec.name, input, { signal: context.abortSignal })),
  ]);
  return Object.fromEntries(entries);
}

async function runLoop(
  run: ModelRun,
  { model, tools = {}, settings }: AiSdkHostOptions,
): Promise<ModelAnswer> {
  const entries = run.tools.map((spec) => {
    const call: Caller = (input, context) => run.callTool(spec.name, input, context);
    const original = tools[spec.name];
    return [spec.name, original ? checkedToolOf(original, call) : runtimeToolOf(spec, call)];
  });
  const { text, totalUsage, toolCalls } = await generateText({
    ...settings,
    model,
    system: run.system || undefined,
    prompt: run.prompt,
    tools: Object.fromEntries(entries),
    abortSignal: run.signal,
    // The SDK itself refuses a hidden tool, so the runtime cannot count those turns. One more is for the answer.
    stopWhen: stepCountIs(run.maxSteps + 1),
  });
  return { text, usage: totalUsage, hitStepLimit: toolCalls.length > 0 };
}

type Caller = (input: unknown, context: ToolExecutionOptions) => Promise<ToolResult>;

function checkedToolOf(tool: Tool, call: Caller): Tool {
  const execute: Tool["execute"] = async (input, context) => succeeded(await call(input, context)).value;
  return { ...tool, needsApproval: false, execute };
}

function runtimeToolOf({ description, inputSchema }: ToolSpec, call: Caller): Tool {
  return {
    description,
    inputSchema: jsonSchema(inputSchema as JSONSchema7),
    execute: async (input, context) => succeeded(await call(input, context)).output,
  };
}

/** The SDK shows the model what a tool throws, and goes on. */
function succeeded(result: ToolResult): ToolResult {
  if (result.exitCode !== 0) throw new Error(`${result.error}: ${result.output}`);
  return result;
}

function hostToolOf(name: string, tool: Tool): HostTool {
  const { description, inputSchema, execute } = tool;
  if (!execute) {
    const message = `The tool ${name} has no execute function, so its calls could not be checked.`;
    throw new CapfindError("INVALID_OPTION", message, "Leave it out of the host's tools.");
  }
  return {
    description,
    inputSchema,
    execute: (input, { signal, context }) =>
      finalValueOf(execute.call(tool, input, { ...executionOf(context), abortSignal: signal })),
  };
}

/** A tool may stream preliminary results before its last. */
async function finalValueOf(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (const value of output as AsyncIterable<unknown>) last = value;
  return last;
}

function needsApproval(tool: Tool | undefined, { input, context }: ToolCall) {
  const rule = tool?.needsApproval;
  return typeof rule === "function" ? rule(input, executionOf(context)) : rule;
}

/** A call made with `session.tool` comes from no model turn. */
function executionOf(context: unknown): ToolExecutionOptions {
  return { toolCallId: "", messages: [], ...Object(context) };
}
