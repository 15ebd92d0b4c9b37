import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Context } from "../context.js";
import { CapfindError } from "../errors.js";
import { PACKAGE_ROOT, packageVersion } from "../package-info.js";

const TIMEOUT_MS = 30_000;

/** Starts capfind's own server, and times it from launch until it has listed its tools and ended. */
export function measureHandshake({ env, cwd, home, library }: Context) {
  const clientInfo = { name: "capfind-metrics", version: packageVersion() };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  const start = performance.now();
  const server = spawnSync(process.execPath, [join(PACKAGE_ROOT, "dist", "capfind.cjs"), "mcp"], {
    cwd,
    env: { ...env, CAPFIND_HOME: home, CAPFIND_LIBRARY: library },
    input: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  const elapsed = Math.round(performance.now() - start);
  const lines = server.status === 0 ? server.stdout.split("\n").filter(Boolean) : [];
  const results = new Map(lines.map((line) => JSON.parse(line)).map(({ id, result }) => [id, result]));
  if (!results.get(1) || !results.get(2)) {
    const message = `The MCP server did not answer. ${server.error?.message ?? server.stderr.trim()}`;
    throw new CapfindError("EXECUTION_FAILED", message, "Run `capfind mcp` to see why.");
  }
  return {
    handshake_ms: elapsed,
    protocol: String(results.get(1).protocolVersion),
    tools: Number(results.get(2).tools.length),
  };
}
