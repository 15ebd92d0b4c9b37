import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linkFolder, REPOSITORY, runNode, sandbox, tempFolder } from "../support/sandbox.js";

const DIST = join(REPOSITORY, "dist");

/** The package as it is installed: without bytecode, and with nothing beside it but SQLite. */
function installed() {
  const root = tempFolder();
  for (const name of ["dist", "skills", "assets", "package.json"])
    cpSync(join(REPOSITORY, name), join(root, name), {
      recursive: true,
      filter: (path) => !path.endsWith(".bytecode"),
    });
  mkdirSync(join(root, "node_modules"));
  linkFolder(join(REPOSITORY, "node_modules/@photostructure"), join(root, "node_modules/@photostructure"));
  const temporary = tempFolder();
  const box = sandbox({
    ".claude/skills/kiln/SKILL.md": "---\nname: kiln\ndescription: >\n  Fire pottery.\ntags: [clay]\n---\n",
    ".codex/config.toml": '[mcp_servers.glaze]\ncommand = "glaze"\n',
  });
  const env = { ...box.env, TMPDIR: temporary, TEMP: temporary, TMP: temporary };
  const run = async (...args) => {
    const { status, stdout, stderr } = await runNode([join(root, "dist/capfind.cjs"), ...args], { env });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const stored = () => {
    const folder = join(temporary, readdirSync(temporary)[0]);
    return { folder, file: join(folder, readdirSync(folder)[0]) };
  };
  return { run, stored };
}

test("the commands need no library but SQLite", async () => {
  const { run } = installed();
  expect(await run("search", "fire pottery")).toContain("kiln");
  expect(await run("status")).toContain("Claude Code");
});

test("bytecode is made at first use, used again, and harmless when damaged", async () => {
  const { run, stored } = installed();
  const answer = await run("search", "fire pottery");
  const { file } = stored();
  expect(file).toContain(process.version);
  const { ino } = statSync(file);
  expect(await run("search", "fire pottery")).toBe(answer);
  expect(statSync(file).ino).toBe(ino);
  writeFileSync(file, readFileSync(file).subarray(0, 5000));
  expect(await run("search", "fire pottery")).toBe(answer);
});

test.skipIf(process.platform === "win32")("a folder that others can write gets no bytecode", async () => {
  const { run, stored } = installed();
  await run("search", "fire pottery");
  const { folder } = stored();
  for (const name of readdirSync(folder)) rmSync(join(folder, name));
  chmodSync(folder, 0o777);
  expect(await run("search", "fire pottery")).toContain("kiln");
  expect(readdirSync(folder)).toEqual([]);
});

test("a search and the hook load no library from outside their bundle", async () => {
  const box = sandbox({
    ".claude/skills/kiln/SKILL.md": "---\nname: kiln\ndescription: Fire pottery.\n---\n",
  });
  const spy = join(tempFolder(), "spy.cjs");
  writeFileSync(spy, 'process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))));');
  const loadedBy = async (args, input) => {
    const { stderr } = await runNode(["-r", spy, join(DIST, "capfind.cjs"), ...args], {
      env: box.env,
      input,
    });
    return JSON.parse(stderr.trim().split("\n").at(-1)).filter((path) => !/spy\.cjs$|\.json$/.test(path));
  };
  await loadedBy(["search", "pottery"]);
  const launcher = expect.stringMatching(/capfind\.cjs$/);
  // Off glibc, the SQLite addon is found by its own loader.
  const withoutAddon = (paths) => paths.filter((path) => !path.endsWith(".node"));
  expect(withoutAddon(await loadedBy(["search", "pottery"]))).toEqual([launcher]);
  const prompt = JSON.stringify({ prompt: "fire some pottery" });
  expect(withoutAddon(await loadedBy(["hook", "claude", "smart"], prompt))).toEqual([launcher]);
});
