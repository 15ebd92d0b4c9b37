import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent } from "../../src/runtime/index.js";
import { linkFolder, sandbox, writeFiles } from "../support/sandbox.js";
import { calling, fakeHost, skillFile } from "./support.js";

function setUp(files) {
  const box = sandbox();
  writeFiles(box.root, files);
  const open = (options = {}, config = {}) =>
    createAgent({ env: box.env, ...config }).session(box.project, { builtinSkills: false, ...options });
  return { ...box, open };
}

const namesIn = (session) => session.skills.map(({ name }) => name);
const codesIn = (session) => session.diagnostics.map(({ code }) => code);
const found = async (session, input) =>
  (await session.tool("search_skills", input)).metadata?.skills.map(({ name }) => name) ?? [];
const granting = (name, body) => skillFile(name, { "allowed-tools": "Read" }, body);

test("the built-in skills load cleanly, can be found and can only read", async () => {
  const session = createAgent().session(sandbox().project);
  expect(namesIn(session)).toEqual(["code-review", "explain-code", "find-bugs", "release-readiness"]);
  expect(session.diagnostics).toEqual([]);
  expect((await found(session, "review my pull request"))[0]).toBe("code-review");
  expect((await found(session, "are we ready to release?"))[0]).toBe("release-readiness");
  for (const { name, body } of session.skills) {
    for (const command of body.match(/(?<=`)git [^`]+/g) ?? []) {
      expect(session.can(name, "bash", command).allowed, command).toBe(true);
    }
    expect(session.can(name, "read", "a.ts").allowed).toBe(true);
    expect(session.can(name, "write", "a.ts").allowed).toBe(false);
    expect(session.can(name, "bash", "git diff HEAD --output=a.ts").allowed).toBe(false);
  }
});

test("each source replaces the ones before it", () => {
  const file = (body) => granting("code-review", body);
  const { open, root } = setUp({
    "config/agent.acl": 'skill_dirs = ["first", "./second"]',
    "config/first/a.md": file("first"),
    "config/second/a.md": file("second"),
    "project/agent.acl": 'skill_dirs = "team"',
    "project/team/a.md": file("workspace config"),
    "project/.a3s/skills/a/SKILL.md": file("workspace"),
    "project/extra/a.md": file("earlier path"),
    "project/extra/b.md": file("later path"),
  });
  const inlineSkills = [{ name: "code-review", content: "inline" }];
  const acl = join(root, "config", "agent.acl");
  const session = open({ builtinSkills: true, inlineSkills, skillDirs: ["extra"] }, { acl });
  const order = [
    "config/first/a.md",
    "config/second/a.md",
    "project/team/a.md",
    "project/.a3s/skills/a/SKILL.md",
  ];
  expect(session.diagnostics.map(({ path }) => path)).toEqual([
    ...order.map((path) => join(root, path)),
    "inlineSkills",
    join(root, "project/extra/a.md"),
    join(root, "project/extra/b.md"),
  ]);
  expect(new Set(codesIn(session))).toEqual(new Set(["SKILL_REPLACED"]));
  expect(session.skills[0].body.trim()).toBe("later path");
  expect(open({ workspaceSkills: false }, { acl }).skills[0].body.trim()).toBe("second");
});

test("ACL text is relative to the workspace, and a folder listed twice is read once", () => {
  const { open } = setUp({ "project/.a3s/skills/a.md": granting("a"), "project/more/b.md": granting("b") });
  const session = open({ skillDirs: ["more"] }, { acl: 'skill_dirs = ["./.a3s/skills", "more"]' });
  expect([namesIn(session), session.diagnostics]).toEqual([["a", "b"], []]);
});

test("a skill's other files are resources, and one bad file hides no other", () => {
  const { open, root, project } = setUp({
    "project/skills/folder/SKILL.md":
      "\ufeff---\r\ndescription: Use: this\r\nallowed-tools: Read\r\n---\r\nBody",
    "project/skills/folder/notes.md": granting("notes"),
    "project/skills/folder/assets/template/SKILL.md": granting("template"),
    "project/skills/group/flat.md": "---\ndescription: Flat.\n---\nBody",
    "project/skills/README.md": "# Skills",
    "project/skills/old.md": skillFile("old", { kind: "agent" }),
    "project/skills/odd.md": skillFile("odd", { "allowed-tools": true }),
    "project/agent.acl": "skill_dirs = oops",
    "outside/stolen.md": granting("stolen"),
  });
  linkFolder(join(root, "outside"), join(project, "skills", "link"));
  linkFolder(join(root, "outside"), join(project, ".a3s", "skills"));
  const session = open({ skillDirs: ["skills", "missing", "agent.acl"] });
  expect(namesIn(session)).toEqual(["flat", "folder", "odd"]);
  expect(session.can("folder", "Read", "a").allowed).toBe(true);
  expect(session.can("odd", "Read", "a").allowed).toBe(false);
  const expected = "INVALID_ACL LINK_LEAVES_ROOT NO_FRONTMATTER UNKNOWN_KIND INVALID_GRANT NO_ALLOWED_TOOLS";
  expect(codesIn(session)).toEqual(
    expect.arrayContaining([...expected.split(" "), "FOLDER_MISSING", "NOT_A_FOLDER"]),
  );
});

test("skills listed in agentDirs are reported and not loaded", () => {
  const { open } = setUp({
    "project/folders/a/SKILL.md": skillFile("a"),
    "project/flat/b.md": granting("b"),
    "project/workers/c.md": skillFile("c", { tools: "Read" }),
  });
  const session = open({ agentDirs: ["flat", "workers"] }, { acl: 'agent_dirs = "folders"' });
  expect(codesIn(session)).toEqual(["SKILLS_IN_AGENT_DIRS", "SKILLS_IN_AGENT_DIRS"]);
  session.registerAgentDir("workers");
  session.registerAgentDir("flat");
  expect(codesIn(session)).toEqual(Array(3).fill("SKILLS_IN_AGENT_DIRS"));
  expect(session.skills).toEqual([]);
});

test("ordinary calls need a grant only under enforceActiveSkillToolRestrictions", async () => {
  const { open } = setUp({
    "project/.a3s/skills/a.md": skillFile("a", { "allowed-tools": "Bash(ls *)" }),
    "project/.a3s/skills/b.md": granting("b"),
    "project/.a3s/skills/c.md": skillFile("c", { kind: "tool", "allowed-tools": "Write" }),
  });
  const calls = [
    ["bash", "ls"],
    ["read", "a"],
    ["search_skills", "a"],
    ["bash", "rm a"],
    ["write", "a"],
  ];
  const host = fakeHost(calling(...calls));
  const [free, restricted] = [false, true].map((enforceActiveSkillToolRestrictions) =>
    open({ host, enforceActiveSkillToolRestrictions }),
  );
  expect((await free.run("Go.")).output).toBe("ok ok ok ok ok");
  expect((await restricted.run("Go.")).output).toBe("ok ok ok NOT_GRANTED NOT_GRANTED");
  expect((await restricted.tool("write", "a")).error).toBe("NOT_GRANTED");
  expect((await restricted.tool("Skill", "c")).output).toMatch(/NOT_GRANTED ok$/);
});

test("arguments given as JSON text are checked and passed on as the same object", async () => {
  const host = fakeHost(calling(["read", '{"file_path": "/elsewhere"}'], ["read", '{"file_path": "a"}']));
  const { open } = setUp({ "project/.a3s/skills/a.md": skillFile("a", { "allowed-tools": "Read(**)" }) });
  const session = open({ host });
  expect((await session.tool("Skill", "a")).output).toBe("NO_MATCH ok");
  expect(host.executed).toEqual([["read", { file_path: "a" }]]);
  expect(session.can("a", "read", '{"file_path": "/elsewhere"}').allowed).toBe(false);
});

test.each([
  [{ inlineSkills: [{ name: " ", content: "a" }] }, "INVALID_SKILL"],
  [{ inlineSkills: [{ name: "a", kind: "agent", content: "a" }] }, "INVALID_SKILL"],
  [{ skillDirs: "skills" }, "INVALID_OPTION"],
  [{ skill_dirs: [] }, "INVALID_OPTION"],
  [{ maxSteps: 0 }, "INVALID_OPTION"],
  [{ host: { runModel() {}, tools: { skill: { execute() {} } } } }, "INVALID_OPTION"],
  [{ persona: "nobody" }, "NOT_FOUND"],
])("refuses the options %j", (options, code) => {
  expect(() => setUp({}).open(options)).toThrow(expect.objectContaining({ code }));
});

test("the system prompt has the role and a pointer, and no skill's text", () => {
  const { open } = setUp({});
  const persona = { name: "pilot", kind: "persona", content: "You are a pilot." };
  const options = { instructions: "Be brief.", persona: "pilot", inlineSkills: [persona] };
  const session = open(options);
  expect(session.systemPrompt).toBe("Be brief.\n\nYou are a pilot.");
  session.addSkill({ name: "tides", content: "Read the tide table." });
  expect(session.systemPrompt).toContain("search_skills");
  expect(session.systemPrompt).not.toContain("tide");
});

test("an added skill hides its namesake in that session alone, until it is removed", async () => {
  const { project } = setUp({ "project/.a3s/skills/a.md": granting("glaze", "Mix feldspar.") });
  const agent = createAgent();
  const [session, other] = [agent.session(project), agent.session(project)];
  expect(await found(session, "feldspar")).toEqual(["glaze"]);
  session.addSkill({ name: "glaze", content: "Mix cobalt." });
  expect([await found(session, "cobalt"), await found(session, "feldspar")]).toEqual([["glaze"], []]);
  expect(await found(other, "cobalt")).toEqual([]);
  expect(session.removeSkill("glaze")).toBe(true);
  expect(await found(session, "feldspar")).toEqual(["glaze"]);
  expect(() => session.addSkill({ name: "find-bugs", content: "" })).toThrow("built-in");
});

test("a host's validator keeps a skill from replacing another", () => {
  const { open } = setUp({ "project/.a3s/skills/a.md": granting("find-bugs") });
  const session = open({ builtinSkills: true, validateSkill: ({ name }) => `${name} is reserved.` });
  expect(session.skills.map(({ origin }) => origin)).toEqual(Array(4).fill("built-in"));
  expect(codesIn(session)).toEqual(["SKILL_REJECTED"]);
});

test("search_skills looks at names, tags, descriptions and bodies, and hides what Skill refuses", async () => {
  const session = setUp({
    "project/.a3s/skills/a.md": skillFile("kiln", {
      tags: ["pottery"],
      "allowed-tools": ["Read", "Bash(ls *)"],
    }),
    "project/.a3s/skills/b.md": skillFile(
      "loom",
      { kind: "tool", description: "Weave cloth." },
      "Thread the heddles.",
    ),
    "project/.a3s/skills/c.md": skillFile("potter", { kind: "persona", tags: ["pottery"] }),
    "project/.a3s/skills/d.md": skillFile("wheel", { "disable-model-invocation": "true", tags: ["pottery"] }),
  }).open();
  for (const input of ["POTTERY", { q: "kiln" }]) expect(await found(session, input)).toEqual(["kiln"]);
  for (const query of ["weaving", "heddles"]) expect(await found(session, { query })).toEqual(["loom"]);
  const listing = await session.tool("search_skills", { query: " " });
  expect(listing.output.split("\n")).toEqual([
    "Found 2 skills. To run one, call Skill with its name.",
    "- kiln (instruction): About kiln. Allowed tools: Read, Bash(ls *).",
    "- loom (tool): Weave cloth. Allowed tools: not specified.",
  ]);
  expect(listing.metadata.skills[1]).toEqual({
    name: "loom",
    description: "Weave cloth.",
    kind: "tool",
    tags: [],
    allowed_tools: null,
  });
  expect(await session.tool("search_skills", "astronomy")).toEqual({
    exitCode: 0,
    output: expect.stringContaining("ordinary tools"),
  });
  for (const name of ["potter", "wheel"])
    expect((await session.tool("Skill", name)).error).toBe("NOT_INVOCABLE");
});

test("search_skills clamps its limit and breaks ties by name", async () => {
  const names = Array.from({ length: 25 }, (_, index) => `s${index + 10}`);
  const session = setUp({}).open({
    inlineSkills: names.toReversed().map((name) => ({ name, content: "Knots." })),
  });
  for (const [limit, count] of [
    [undefined, 5],
    [-1, 1],
    [99, 20],
    ["2", 2],
    ["many", 5],
  ]) {
    expect(await found(session, { query: "knots", limit })).toEqual(names.slice(0, count));
  }
});
