// Usage: npm run build && npx tsx bench/acore/main.ts
import { spawn, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { generateProject } from "./generate.js";

const COMMAND = join(import.meta.dirname, "..", "..", "dist", "acore-semantic.cjs");
const PROTOCOL = "axiom-agent-semantic/v1";
const ROUNDS = 11;
/** Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, which would flatter the ratio. */
const EMPTIED = { SystemRoot: process.env.SystemRoot };
const BUTTON = "element:Page0/view/0/0/2";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "acore-bench-")));
const emptyScript = join(folder, "empty.cjs");
const rootOf = (files: number) => join(folder, String(files));
const openRequest = (root: string) => ({
  protocol: PROTOCOL,
  operation: "workspace.open",
  params: { roots: [{ path: root }] },
});

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A new process, with no stored state. */
function coldOpen(files: number): Promise<number> {
  const root = rootOf(files);
  rmSync(join(root, ".axiom"), { recursive: true, force: true });
  return time(() => {
    const { stdout } = spawnSync(process.execPath, [COMMAND, "--root", root], {
      input: JSON.stringify(openRequest(root)),
      env: EMPTIED,
    });
    if (JSON.parse(stdout.toString()).snapshot?.semantic_state !== "validated")
      throw new Error(`Not validated: ${stdout}`);
  });
}

async function startServer(root: string) {
  const child = spawn(process.execPath, [COMMAND, "serve", "--root", root], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = async (request: object) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const response = JSON.parse((await lines.next()).value);
    if (response.error) throw new Error(response.error.message);
    return response;
  };
  const { workspace } = await send(openRequest(root));
  const read = (operation: string, params: object) =>
    send({ protocol: PROTOCOL, operation, workspace, snapshot: "latest", params });
  return { read, stop: () => child.stdin.end() };
}

try {
  writeFileSync(emptyScript, "");
  for (const files of [64, 640, 1999]) generateProject(rootOf(files), files);
  const served = join(folder, "served");
  generateProject(served, 640);
  const server = await startServer(served);
  const buildContext = () => server.read("context.build", { focus: [BUTTON], purpose: "change_input" });
  const measures = {
    "empty Node process": () => time(() => spawnSync(process.execPath, [emptyScript], { env: EMPTIED })),
    "cold open, 64 files": () => coldOpen(64),
    "cold open, 640 files": () => coldOpen(640),
    "cold open, 1,999 files": () => coldOpen(1999),
    "warm read after an edit, 640 files": () => {
      appendFileSync(join(served, "page0.acore"), "// edited\n");
      return time(buildContext);
    },
  };
  const samples = Object.values(measures).map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, measure] of Object.values(measures).entries()) samples[index].push(await measure());
  }
  const medians = samples.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
  const [empty, small, medium, large, warm] = medians;
  const context = await buildContext();
  server.stop();

  for (const [index, name] of Object.keys(measures).entries())
    console.log(`${name}: ${medians[index].toFixed(0)} ms`);
  console.log(`cold open of 64 / empty process: ${(small / empty).toFixed(1)} (target: at most 6)`);
  const perFile = [(medium - small) / (640 - 64), (large - medium) / (1999 - 640)];
  console.log(
    `ms per added file, 64 to 640 and 640 to 1,999: ${perFile.map((ms) => ms.toFixed(2)).join(", ")} (target: level)`,
  );
  console.log(`warm read / cold open at 640: ${(warm / medium).toFixed(3)} (target: at most 0.1)`);
  console.log(`context for one button: ${context.truncation.used.bytes} bytes (target: under 2,048)`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
