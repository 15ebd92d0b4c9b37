import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { createServer } from "../../src/mcp/server.js";
import { openCatalog } from "../support/catalog.js";
import { sandbox } from "../support/sandbox.js";
import { isolate, MODEL_URL } from "./rig/isolate.js";
import { programOf } from "./rig/packages.js";

/**
 * The suite speaks only HTTP, so the server is put behind the SDK's handler here. The scenarios that are left
 * out need fixture tools, a listed skill, features that capfind does not declare, or an HTTP endpoint that it does not ship.
 */
const SCENARIOS = [
  ["server-initialize", "2025-11-25"],
  ["ping", "2025-11-25"],
  ["tools-list", "2025-11-25"],
  ["resources-list", "2025-11-25"],
  ["server-stateless", "2026-07-28"],
  ["tools-list", "2026-07-28"],
  ["resources-list", "2026-07-28"],
  ["sep-2164-resource-not-found", "2026-07-28"],
  ["caching", "2026-07-28"],
  ["sep-2640-skills-enumeration", "2026-07-28"],
  ["sep-2640-skills-directory", "2026-07-28"],
];

/** Checks inside those scenarios that call the suite's own diagnostic tools, or list prompts. */
const INAPPLICABLE = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
  "sep-2549-prompts-list-caching-hints",
];

test.each(SCENARIOS)("%s at %s", async (scenario, version) => {
  const box = sandbox();
  const catalog = openCatalog(box);
  const suite = [programOf("node22"), programOf("conformance"), "server", "--url", `${MODEL_URL}/mcp`];
  const options = ["--scenario", scenario, "--spec-version", version, "--force", "--output-dir", "results"];
  await isolate([...suite, ...options], {
    home: box.home,
    cwd: box.project,
    model: toNodeHandler(createMcpHandler(() => createServer(catalog))),
  });
  const [run] = readdirSync(join(box.project, "results"));
  const checks = JSON.parse(readFileSync(join(box.project, "results", run, "checks.json"), "utf8"));
  expect(checks.filter(({ status }) => status === "SUCCESS")).not.toEqual([]);
  const failures = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  expect(failures.filter(({ id }) => !INAPPLICABLE.includes(id))).toEqual([]);
});
