// An MCP server that misbehaves as its first argument says. It notes its processes in the file `pids`.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [behaviour, file] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = (name, description = "") => ({ name, description, inputSchema: { type: "object" } });
const forever = () => setInterval(() => {}, 1000);

const LISTINGS = {
  plain: () => ({ tools: [tool("weigh_flour", "Weighs flour.")] }),
  modern: () => ({ tools: [tool("weigh_flour")], resultType: "complete", ttlMs: 0, cacheScope: "private" }),
  file: () => JSON.parse(readFileSync(file, "utf8")),
  pages: (cursor = null) =>
    JSON.parse(readFileSync(file, "utf8")).find((page) => page.cursor === cursor).result,
  endless: (cursor = "") => ({
    tools: Array.from({ length: 100 }, (_, index) => tool(`tool_${cursor.length}_${index}`)),
    nextCursor: `${cursor}x`,
  }),
  odd: () => ({ tools: [null, { name: 7 }, { name: "bare" }, tool("fine"), tool("FINE")] }),
  env: () => ({ tools: [tool("env", JSON.stringify(process.env))] }),
};

appendFileSync("pids", `${process.pid}\n`);
console.log("Starting up…");

if (behaviour === "crash") process.exit(3);
if (behaviour === "flood") setInterval(() => process.stdout.write("x".repeat(2 ** 20)), 5);
if (behaviour === "chatter") setInterval(() => process.stdout.write("{\n".repeat(5000)), 5);
if (behaviour === "hang") {
  process.on("SIGTERM", () => {});
  for (const detached of [false, true]) {
    const child = spawn(process.execPath, ["-e", `(${forever})()`], { detached, stdio: "inherit" });
    appendFileSync("pids", `${child.pid}\n`);
  }
  forever();
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !LISTINGS[behaviour]) return;
  const capabilities = { tools: {} };
  if (method === "tools/list") return send({ id, result: LISTINGS[behaviour](params?.cursor) });
  if (method === "server/discover") {
    const cache = { ttlMs: 0, cacheScope: "private" };
    return send({
      id,
      result: { resultType: "complete", supportedVersions: ["2026-07-28"], capabilities, ...cache },
    });
  }
  if (behaviour === "modern") return send({ id, error: { code: -32601, message: "Method not found" } });
  send({
    id,
    result: { protocolVersion: "2025-03-26", capabilities, serverInfo: { name: "mock", version: "1" } },
  });
});
