// An agent on the Vercel AI SDK that finds a skill and runs it within its grants.
// From the repository's root: npm ci && node examples/ai-sdk/main.mjs

import { exec } from "node:child_process";
import { promisify } from "node:util";
import { generateText, stepCountIs, tool } from "ai";
import { createAgent } from "capfind/runtime";
import { aiSdkHost, skillTools } from "capfind/runtime/ai-sdk";
import { z } from "zod";
// Needs no key or network. Any of the SDK's language models can take its place.
import { model } from "./scripted-model.mjs";

const workspace = import.meta.dirname;

const bash = tool({
  description: "Run a shell command in the workspace.",
  inputSchema: z.object({ command: z.string() }),
  async execute({ command }, { abortSignal }) {
    const { stdout } = await promisify(exec)(command, { cwd: workspace, signal: abortSignal });
    return stdout.trim();
  },
});

const session = createAgent({ host: aiSdkHost({ model, tools: { bash } }) }).session(workspace);

// The outer loop gets only the two skill tools, so the shell is reached through a grant or not at all.
const { text } = await generateText({
  model,
  system: session.systemPrompt,
  prompt: "Is my Node new enough?",
  tools: skillTools(session),
  stopWhen: stepCountIs(5),
});
console.log(text);
session.close();
