import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CAPFIND, linkFolder, runNode, sandbox, skillText } from "../support/sandbox.js";

const FILES = { ".claude/skills/kiln/SKILL.md": skillText("kiln", "Fires pottery.") };
const idsIn = (stdout) => JSON.parse(stdout).map(({ id }) => id);

test("a home named through a link is not taken for a project", async () => {
  const { root, home, json } = sandbox(FILES);
  const link = join(root, "link");
  linkFolder(home, link);
  const rows = await json(["search", "kiln"], { cwd: home, env: { HOME: link, USERPROFILE: link } });
  expect(rows.map(({ id }) => id)).toEqual(["claude:skill:kiln"]);
});

test.skipIf(process.platform === "win32")("a search works in a folder that has been deleted", async () => {
  const { root, env } = sandbox(FILES);
  const [cwd, script] = [join(root, "gone"), join(root, "remove.cjs")];
  mkdirSync(cwd);
  writeFileSync(script, `require("node:fs").rmdirSync(${JSON.stringify(cwd)}); process.chdir(".");`);
  const { stdout, stderr } = await runNode(["-r", script, CAPFIND, "search", "kiln", "--json"], { cwd, env });
  expect([stderr, idsIn(stdout)]).toEqual(["", ["claude:skill:kiln"]]);
});
