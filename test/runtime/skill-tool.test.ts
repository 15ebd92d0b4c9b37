import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent } from "../../src/runtime/index.js";
import { linkFolder, tempFolder, writeFiles } from "../support/sandbox.js";
import { calling, fakeHost, skillFile } from "./support.js";

/** `grants` maps each skill's name to its allowed-tools. */
function open(grants, host, options = {}) {
  const workspace = tempFolder();
  for (const [name, tools] of Object.entries(grants)) {
    const fields = tools === undefined ? {} : { "allowed-tools": tools };
    writeFiles(workspace, { [`.a3s/skills/${name}.md`]: skillFile(name, fields) });
  }
  return createAgent({ host }).session(workspace, { id: "s1", ...options });
}

/** A model that acts by the skill that it is running. */
const bySkill = (models) => (run) => models[/running the skill (\w+)/.exec(run.system)[1]](run);
const listTools = async ({ tools }) => ({ text: tools.map(({ name }) => name).join(" ") });
const forever = () => new Promise(() => {});

test("runs the skill's text as the role, and returns the answer with what it cost and changed", async () => {
  const host = fakeHost(async (run) => {
    expect(run).toMatchObject({
      sessionId: "s1",
      prompt: "Go.",
      system: expect.stringContaining("steps of a"),
    });
    expect(await run.callTool("write", { file_path: "x.md" })).toMatchObject({ output: "write done" });
    return { text: "Done.", usage: { inputTokens: 7, outputTokens: 2 } };
  });
  expect(await open({ a: "Write" }, host).tool("Skill", { skill_name: "a", prompt: "Go." })).toEqual({
    exitCode: 0,
    output: "Done.",
    metadata: {
      skill_name: "a",
      tool_calls: 1,
      usage: { inputTokens: 7, outputTokens: 2 },
      changed_paths: ["x.md"],
    },
  });
});

test.each([
  ["a", "Run the skill a."],
  [{ skillName: "a", query: "Go." }, "Go."],
  [{ input: { name: "a", prompt: "Go." } }, "Go."],
  [{ arguments: '{"skill_name": "a"}' }, "Run the skill a."],
])("takes the arguments %j", async (input, prompt) => {
  const session = open(
    { a: "" },
    fakeHost(async (run) => ({ text: run.prompt })),
  );
  expect((await session.tool("Skill", input)).output).toBe(prompt);
});

test.each([
  [null, "INVALID_INPUT"],
  ["A", "NOT_FOUND"],
  ["a", "NO_HOST"],
])("fails for %j with %s", async (input, error) => {
  expect(await open({ a: "" }).tool("Skill", input)).toMatchObject({ exitCode: 1, error });
});

test("ungranted tools are hidden and refused, and no allowed-tools means none", async () => {
  const grants = { some: "bash(pnpm test*), Read, WebFetch", none: undefined };
  const shown = open(grants, fakeHost(listTools));
  expect((await shown.tool("Skill", "some")).output).toBe("bash read");
  expect((await shown.tool("Skill", "none")).output).toBe("");

  const host = fakeHost(
    calling(
      ["functions.Bash", { command: "pnpm test" }],
      ["bash", { command: "ls" }],
      ["write", {}],
      ["Skill", "some"],
    ),
  );
  const session = open(grants, host);
  expect((await session.tool("Skill", "some")).output).toBe("ok NO_MATCH NOT_GRANTED NOT_GRANTED");
  expect((await session.tool("Skill", "none")).output).toBe(Array(4).fill("NOT_GRANTED").join(" "));
  expect(host.executed).toEqual([["bash", { command: "pnpm test" }]]);
  expect((await session.tool("write", { file_path: "a" })).exitCode).toBe(0);
});

test.each([
  [{ authorize: () => "deny", confirm: () => true }, "HOST_DENIED"],
  [{ authorize: () => undefined }, "HOST_DENIED"],
  [{ authorize: () => "ask" }, "NOT_CONFIRMED"],
  [{ authorize: () => "ask", confirm: async () => "no" }, "NOT_CONFIRMED"],
  [{ authorize: () => Promise.reject(new Error("down")) }, "EXECUTION_FAILED"],
  [{ authorize: () => "ask", confirm: async ({ skills }) => skills.join() === "a" }, "ok"],
])("a grant does not lift the host's rule (%#)", async (rules, outcome) => {
  const host = fakeHost(calling(["read", { file_path: "a" }]), rules);
  expect((await open({ a: "*" }, host).tool("Skill", "a")).output).toBe(outcome);
  expect(host.executed).toHaveLength(outcome === "ok" ? 1 : 0);
});

test("a link made while the host is asking is noticed", async () => {
  const confirm = () => {
    linkFolder(tempFolder(), join(session.workspace, "out"));
    return true;
  };
  const host = fakeHost(calling(["write", { file_path: "out/a" }]), { authorize: () => "ask", confirm });
  const session = open({ a: "Write(**)" }, host);
  expect((await session.tool("Skill", "a")).output).toBe("NO_MATCH");
});

test("a nested skill gets only what its caller has too", async () => {
  const attempts = calling(["bash", "git log"], ["bash", "git push"], ["write", "a"], ["read", "a"]);
  const host = fakeHost(
    bySkill({
      outer: async ({ callTool }) => ({ text: (await callTool("Skill", "inner")).output }),
      inner: async (run) => ({ text: `${(await listTools(run)).text}: ${(await attempts(run)).text}` }),
    }),
  );
  const session = open({ outer: "Skill(inner) Read Bash(git log *)", inner: "Bash Write" }, host);
  expect(await session.tool("Skill", "outer")).toMatchObject({
    output: "bash: ok NO_MATCH NOT_GRANTED NOT_GRANTED",
    metadata: { tool_calls: 5 },
  });
});

test("skills that run at once keep their own grants, and lose them on return", async () => {
  const kept = [];
  const host = fakeHost((run) => {
    kept.push(run.callTool);
    return calling(["read", "a"], ["write", "a"])(run);
  });
  const session = open({ reader: "Read", writer: "Write" }, host);
  const results = await Promise.all(["reader", "writer"].map((name) => session.tool("Skill", name)));
  expect(results.map(({ output }) => output)).toEqual(["ok NOT_GRANTED", "NOT_GRANTED ok"]);
  expect((await kept[0]("read", "a")).error).toBe("RUN_ENDED");
});

test("the step limit stops a host that ignores it, and a skill that calls itself", async () => {
  const host = fakeHost(calling(...Array(10).fill(["write", { file_path: "a" }])));
  expect(await open({ a: "Write" }, host, { maxSteps: 3 }).tool("Skill", "a")).toMatchObject({
    error: "STEP_LIMIT",
    metadata: { tool_calls: 3, changed_paths: ["a"] },
  });
  expect(host.executed).toHaveLength(3);
  expect((await open({ a: "Skill" }, fakeHost(calling(["Skill", "a"]))).tool("Skill", "a")).error).toBe(
    "STEP_LIMIT",
  );
});

test("cancelling reaches a nested skill's tool, even if that never returns", async () => {
  const controller = new AbortController();
  let toolSignal = new AbortController().signal;
  const execute = (_, { signal }) => {
    toolSignal = signal;
    controller.abort();
    return forever();
  };
  const models = { outer: calling(["Skill", "inner"], ["read", "a"]), inner: calling(["slow", {}]) };
  const host = fakeHost(bySkill(models), { tools: { slow: { execute } } });
  const result = await open({ outer: "*", inner: "*" }, host).tool("Skill", "outer", {
    signal: controller.signal,
  });
  expect([result.error, toolSignal.aborted, host.executed]).toEqual(["CANCELLED", true, []]);
});

test("closing the session ends what is running", async () => {
  const session = open({ a: "" }, fakeHost(forever));
  const pending = session.tool("Skill", "a");
  session.close();
  expect((await pending).error).toBe("SESSION_CLOSED");
  expect((await session.tool("search_skills", "a")).error).toBe("SESSION_CLOSED");
});

test("a run that fails still reports the paths that it changed", async () => {
  const host = fakeHost(async ({ callTool }) => {
    await callTool("write", { file_path: "a" });
    throw new Error("The model is down.");
  });
  expect(await open({ a: "Write" }, host).tool("Skill", "a")).toMatchObject({
    exitCode: 1,
    output: "The model is down.",
    metadata: { changed_paths: ["a"] },
  });
});
