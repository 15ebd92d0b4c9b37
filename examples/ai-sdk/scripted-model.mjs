// Stands in for a real model: it plays fixed turns, and prints each call and what came back.

import { MockLanguageModelV3 } from "ai/test";

const turns = [
  { toolName: "search_skills", input: { query: "check the node version", limit: 1 } },
  { toolName: "Skill", input: { skill_name: "check-toolchain" } },
  // These three are the skill's own loop.
  { toolName: "bash", input: { command: "node --version && echo more" } },
  { toolName: "bash", input: { command: "node --version" } },
  { text: "Node is 20.19 or later." },
  { text: "Yes, your Node is new enough." },
];

export const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const last = prompt.at(-1);
    if (last.role === "tool") console.log(`< ${last.content[0].output.value}`);

    const { text, toolName, input } = turns.shift();
    const call = {
      type: "tool-call",
      toolCallId: `call-${turns.length}`,
      toolName,
      input: JSON.stringify(input),
    };
    if (toolName) console.log(`> ${toolName} ${call.input}`);
    return {
      content: [toolName ? call : { type: "text", text }],
      finishReason: { unified: toolName ? "tool-calls" : "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});
