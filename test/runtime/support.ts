import { judge } from "../../src/runtime/permissions/judge.js";
import { parseGrants } from "../../src/skill/grants.js";

const NOWHERE = { workspace: "/no-such-root/work", home: "/no-such-root/ann" };

/** Judges a call. Nothing is ever run. */
export function decide(grants, tool, input, { disallowed = "", ...around } = {}) {
  const policy = { allowed: parseGrants(grants).grants, disallowed: parseGrants(disallowed).grants };
  return judge(policy, tool, input, { ...NOWHERE, ...around });
}

export function skillFile(name, fields = {}, body = `The steps of ${name}.`) {
  const lines = Object.entries({ name, description: `About ${name}.`, ...fields });
  return `---\n${lines.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}---\n\n${body}\n`;
}

/** A host whose model is `runModel`, and whose tools only note that they were called. */
export function fakeHost(runModel, extra = {}) {
  const executed = [];
  const tool = (name) => ({
    description: name,
    execute(input) {
      executed.push([name, input]);
      return `${name} done`;
    },
  });
  const tools = Object.fromEntries(["bash", "read", "write"].map((name) => [name, tool(name)]));
  return { executed, runModel, ...extra, tools: { ...tools, ...extra.tools } };
}

/** A model that makes these calls, and answers with how each of them ended. */
export function calling(...calls) {
  return async ({ callTool }) => {
    const outcomes = [];
    for (const [name, input] of calls) outcomes.push((await callTool(name, input)).error ?? "ok");
    return { text: outcomes.join(" ") };
  };
}
