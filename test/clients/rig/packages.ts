/** Installs the real clients, each in a folder of its own, outside the repository. */

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CACHE = process.env.CAPFIND_CLIENTS_CACHE ?? join(tmpdir(), "capfind-clients");
const PLATFORM = `linux-${process.arch}`;

/** Install scripts are never run, so `program` is the file that they would have linked. */
export const PACKAGES = {
  claude: {
    name: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  },
  codex: { name: "@openai/codex", version: "0.177.3", program: ".bin/codex" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0", program: ".bin/gemini" },
  opencode: { name: "opencode-ai", version: "1.19.5", program: `opencode-${PLATFORM}/bin/opencode` },
  omp: { name: "@oh-my-pi/pi-coding-agent", version: "18.2.3", program: ".bin/omp" },
  bun: { name: `@oven/bun-${PLATFORM}`, version: "1.5.0", program: `@oven/bun-${PLATFORM}/bin/bun` },
  conformance: {
    name: "@modelcontextprotocol/conformance",
    version: "0.2.0-alpha.12",
    program: ".bin/conformance",
  },
  // The conformance suite does not start on Node 20.
  node22: { name: `node-${PLATFORM}`, version: "22.23.3", program: `node-${PLATFORM}/bin/node` },
};

/** The path of a package's program, which is installed first if the cache lacks it. */
export function programOf(id) {
  const { name, version, program } = PACKAGES[id];
  const folder = join(CACHE, id);
  const manifest = join(folder, "node_modules", name, "package.json");
  const path = join(folder, "node_modules", program);
  if (existsSync(path) && JSON.parse(readFileSync(manifest, "utf8")).version === version) return path;
  mkdirSync(folder, { recursive: true });
  const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, `${name}@${version}`], { stdio: "inherit" });
  return path;
}
