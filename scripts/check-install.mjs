// Installs the committed package as a user would, from a tarball and from git, and uses what was installed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "capfind-install-"));
const node = (args, options) => execFileSync(process.execPath, args, { encoding: "utf8", ...options });
const npm = (args, options) => node([process.env.npm_execpath, ...args], options);

const PROGRAM = `
  import { openCapfind } from "capfind";
  import { createAgent } from "capfind/runtime";
  const [best] = await openCapfind().search("find the best skill");
  console.log(best.name, typeof createAgent);`;

function check(label, installArguments) {
  const cwd = join(scratch, label);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  npm(["install", ...installArguments], { cwd });

  const options = { cwd, env: { ...process.env, CAPFIND_HOME: join(cwd, "home"), CAPFIND_LIBRARY: "" } };
  const run = (...args) => npm(["exec", "--no", "--", ...args], options);
  assert.equal(
    JSON.parse(run("capfind", "search", "find the best skill", "--json"))[0].name,
    "find-best-skills",
  );
  assert.match(run("capfind", "load", "shipped:skill:find-best-skills"), /^---\nname: find-best-skills/);
  assert.match(run("acore-semantic", "--version"), /axiom-agent-semantic\/v1/);
  assert.equal(node(["--input-type=module", "--eval", PROGRAM], options), "find-best-skills function\n");
  console.log(`Installed from ${label}: the commands and the library work.`);
}

try {
  const tarball = npm(["pack", "--silent", "--pack-destination", scratch], { cwd: root })
    .trim()
    .split("\n")
    .at(-1);
  check("tarball", ["--ignore-scripts", join(scratch, tarball)]);
  check("git", [`git+${pathToFileURL(root)}`]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
