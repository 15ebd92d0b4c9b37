import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sandbox, skillText, writeFiles } from "../support/sandbox.js";

/** Root may write anywhere, so the command runs as nobody. */
const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

test.skipIf(process.platform === "win32").each([
  ["an index", true],
  ["no index", false],
])("a read-only library with %s gives current results", async (_, isIndexed) => {
  const { root, home, library, json, run } = sandbox({
    ".claude/skills/kiln/SKILL.md": skillText("kiln", "Fires pottery."),
  });
  if (isIndexed) await json(["search", "kiln"]);
  else mkdirSync(library);
  writeFiles(home, { ".claude/skills/glaze/SKILL.md": skillText("glaze", "Coats pottery.") });
  execFileSync("chmod", ["-R", "a+rX", root]);
  execFileSync("chmod", ["-R", "a-w", library]);
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", library]));

  const rows = await json(["search", "pottery"], user);
  expect(rows.map(({ name }) => name).sort()).toEqual(["glaze", "kiln"]);
  expect((await json(["load", "claude:skill:glaze"], user)).content).toContain("Coats");
  expect((await run(["refresh"], user)).stderr).toContain("PERMISSION_DENIED");
});
