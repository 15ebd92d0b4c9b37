import { expect, test } from "vitest";
import { sandbox, writeFiles } from "../support/sandbox.js";
import { skillFile } from "./support.js";

const RUN_TESTS = skillFile("run-tests", { "allowed-tools": "bash(pnpm test*), read(src/**), Edit(oops" });

function setUp() {
  const box = sandbox({ ".claude/skills/run-tests/SKILL.md": RUN_TESTS });
  writeFiles(box.project, { "mine/SKILL.md": RUN_TESTS, "flat.md": RUN_TESTS });
  return box;
}

test("prints the decision and its reason, and exits 0 only if allowed", async () => {
  const { run } = setUp();
  expect(await run(["can", "mine", "bash", "pnpm test src/a.test.ts"])).toMatchObject({
    status: 0,
    stdout: 'allowed: bash(pnpm test*) covers the command "pnpm test src/a.test.ts".\n',
    stderr: expect.stringContaining("INVALID_GRANT"),
  });
  expect(await run(["can", "mine", "bash", "pnpm test && pnpm publish"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^denied: .*pnpm publish/),
  });
  expect((await run(["can", "flat.md", "bash"])).status).toBe(1);
});

test("takes an ID, and arguments as JSON", async () => {
  const { json, run } = setUp();
  const [{ id }] = await json(["search", "run-tests"]);
  const answer = await json(["can", id, "Read", '{"file_path": "src/a.ts"}']);
  expect(answer).toMatchObject({ skill: "run-tests", tool: "Read", allowed: true, code: "GRANTED" });
  await run(["trust", id, "blocked", "--reason", "A test."]);
  expect(await run(["can", id, "Read", "src/a.ts"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("UNTRUSTED"),
  });
});

test.each([".", "no-such-skill"])("names what is wrong with the skill %s", async (skill) => {
  expect(await setUp().run(["can", skill, "Read"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("NOT_FOUND"),
  });
});
