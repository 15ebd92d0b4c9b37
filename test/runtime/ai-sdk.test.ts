import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { z } from "zod";
import { aiSdkHost, skillTools } from "../../src/runtime/ai-sdk.js";
import { createAgent } from "../../src/runtime/index.js";
import { tempFolder, writeFiles } from "../support/sandbox.js";
import { skillFile } from "./support.js";

/** Gives these turns in order, then repeats the last. A turn is text, or a tool's name and input. */
function modelSaying(...turns) {
  let count = 0;
  return new MockLanguageModelV3({
    async doGenerate() {
      const turn = turns[Math.min(count++, turns.length - 1)];
      const isText = typeof turn === "string";
      const call = {
        type: "tool-call",
        toolCallId: `c${count}`,
        toolName: turn[0],
        input: JSON.stringify(turn[1]),
      };
      return {
        content: [isText ? { type: "text", text: turn } : call],
        finishReason: { unified: isText ? "stop" : "tool-calls" },
        usage: { inputTokens: { total: 10 }, outputTokens: { total: 1 } },
        warnings: [],
      };
    },
  });
}

function setUp(model, { bash = {}, maxSteps, ...rules } = {}) {
  const ran = [];
  const execute = ({ command }) => ({ ran: ran.push(command) });
  const inputSchema = z.object({ command: z.string() });
  const tools = { bash: tool({ inputSchema, execute, ...bash }), deploy: tool({ inputSchema, execute }) };
  const workspace = tempFolder();
  writeFiles(workspace, {
    ".a3s/skills/a.md": skillFile("run-tests", { "allowed-tools": "bash(pnpm test*)" }),
  });
  const session = createAgent({ host: aiSdkHost({ model, tools, ...rules }) }).session(workspace, {
    maxSteps,
  });
  return { session, tools, ran };
}

const TEST = ["bash", { command: "pnpm test" }];
const lastResult = (model, turn) => model.doGenerateCalls[turn].prompt.at(-1).content[0].output;

test("the SDK's loop finds a skill and runs it within its grants", async () => {
  const model = modelSaying(
    ["search_skills", { query: "run-tests" }],
    ["Skill", { skill_name: "run-tests", prompt: "Test it." }],
    TEST,
    ["bash", { command: "pnpm test && pnpm publish" }],
    ["deploy", { command: "now" }],
    "All pass.",
    "Done.",
  );
  const { session, tools, ran } = setUp(model);
  const { text } = await generateText({
    model,
    system: session.systemPrompt,
    prompt: "A private question.",
    tools: { ...tools, ...skillTools(session) },
    stopWhen: stepCountIs(5),
  });
  expect([text, ran]).toEqual(["Done.", ["pnpm test"]]);
  const inner = model.doGenerateCalls[2];
  expect(inner.tools.map(({ name }) => name)).toEqual(["bash"]);
  expect(JSON.stringify(inner.prompt)).not.toContain("private");
  expect(lastResult(model, 1).value).toContain("- run-tests (instruction)");
  expect(lastResult(model, 3)).toEqual({ type: "json", value: { ran: 1 } });
  expect(lastResult(model, 4)).toMatchObject({
    type: "error-text",
    value: expect.stringContaining("pnpm publish"),
  });
  expect(lastResult(model, 5).type).toBe("error-text");
  expect(lastResult(model, 6).value).toBe("All pass.");
});

test.each([
  ["granted", TEST, 2],
  ["hidden", ["deploy", { command: "now" }], 0],
])("a model that keeps calling a %s tool is stopped", async (_, turn, runs) => {
  const model = modelSaying(turn);
  const { session, ran } = setUp(model, { maxSteps: 2 });
  expect((await session.tool("Skill", "run-tests")).error).toBe("STEP_LIMIT");
  expect([ran.length, model.doGenerateCalls.length]).toEqual([runs, 3]);
});

test("a run may use every step and still answer", async () => {
  const { session } = setUp(modelSaying(TEST, TEST, "Done."), { maxSteps: 2 });
  expect(await session.tool("Skill", "run-tests")).toMatchObject({
    output: "Done.",
    metadata: { tool_calls: 2, usage: { inputTokens: 30, outputTokens: 3 } },
  });
});

test.each([
  [undefined, []],
  [() => true, ["pnpm test"]],
])("a tool's needsApproval holds inside a skill (%#)", async (confirm, expected) => {
  const needsApproval = ({ command }, { toolCallId }) => command === "pnpm test" && toolCallId === "c1";
  const { session, ran } = setUp(modelSaying(TEST, "Done."), { bash: { needsApproval }, confirm });
  expect([(await session.tool("Skill", "run-tests")).output, ran]).toEqual(["Done.", expected]);
});

test("aborting the outer call stops the skill's loop", async () => {
  const controller = new AbortController();
  const model = modelSaying(["Skill", { skill_name: "run-tests" }], TEST);
  const { session } = setUp(model, { bash: { execute: () => controller.abort() } });
  const outer = generateText({
    model,
    prompt: "Go.",
    tools: skillTools(session),
    abortSignal: controller.signal,
  });
  const [outcome] = await Promise.allSettled([outer]);
  expect(JSON.stringify(outcome.value?.content.at(-1).error.message ?? outcome.reason.name)).toMatch(
    /CANCELLED|Abort/,
  );
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(model.doGenerateCalls).toHaveLength(2);
});

test("a streaming tool gives its last result", async () => {
  const execute = async function* () {
    yield* ["starting", "passed"];
  };
  const { session } = setUp(modelSaying(""), { bash: { execute } });
  expect((await session.tool(...TEST)).output).toBe("passed");
});

test("a tool that runs at the provider is refused, since no grant could hold it", () => {
  expect(() => setUp(modelSaying(""), { bash: { execute: undefined } })).toThrow("no execute function");
});
