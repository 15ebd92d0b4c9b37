import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { takeInventory } from "../../src/budget/inventory.js";
import { withTokenCounts } from "../../src/budget/token-counts.js";
import { writeResults } from "../../src/catalog/probe/results.js";
import { indexFolder } from "../../src/catalog/store.js";
import { listing } from "../../src/mcp/tool.js";
import { TOOLS as FINDER_TOOLS } from "../../src/mcp/tools/index.js";
import { declaredServers } from "../../src/servers/configured.js";
import { configFingerprint } from "../../src/servers/decisions.js";
import { finderOffer } from "../../src/servers/own-offer.js";
import { countTokens } from "../../src/tokens.js";
import { record } from "../support/records.js";
import { linkFolder, sandbox, skillText, writeFiles } from "../support/sandbox.js";
import { CONNECTED, jobsIn, skillsAt } from "./skills.js";

const SERVER = { command: "node", args: ["server.js"], env: { TOKEN: "hunter2" } };
const TOOLS = Array.from({ length: 40 }, (_, n) => ({
  name: `tool_${n}`,
  description: "Looks something up in the tracker.",
  inputSchema: { type: "object", properties: { id: { type: "string" } } },
}));

function probe({ context }, name, tools = TOOLS) {
  const config = configFingerprint(declaredServers(context).find((server) => server.name === name));
  writeResults(context, [
    { config, files: {}, probedAt: context.now(), tools, instructions: "Use it for tickets." },
  ]);
}

function busyHome() {
  const plugin = ".claude/plugins/cache/m/kit/1";
  const box = sandbox({
    ...jobsIn(".claude/skills", 2, 100),
    ...skillsAt(`${plugin}/skills/draw`),
    [`${plugin}/.claude-plugin/plugin.json`]: { name: "kit" },
    [`${plugin}/commands/sketch.md`]: "Sketches.",
    [`${plugin}/agents/painter.md`]: skillText("painter", "Paints. ".repeat(100)),
    ".claude/plugins/installed_plugins.json": {
      plugins: { "kit@m": [{ scope: "user", installPath: "cache/m/kit/1" }] },
    },
    ".claude/settings.json": { enabledPlugins: { "kit@m": true } },
    ".claude/CLAUDE.md": "Be brief. ".repeat(400),
    ".claude.json": { mcpServers: { tracker: SERVER, wiki: SERVER } },
    ".gemini/settings.json": {
      mcpServers: { tracker: { ...SERVER, trust: true }, off: SERVER },
      mcp: { excluded: ["off"] },
    },
  });
  probe(box, "tracker");
  return box;
}

it("adds up by kind and by source, and names the servers that it could not measure", async () => {
  const { claude, gemini } = (await takeInventory(busyHome().context)).agents;
  const tokensOf = (costs) => costs.reduce((sum, { tokens }) => sum + tokens, 0);
  expect([tokensOf(claude.by_source), tokensOf(Object.values(claude.by_kind))]).toEqual([
    claude.total.tokens,
    claude.total.tokens,
  ]);
  expect(
    Object.fromEntries(claude.by_source.map(({ label, counts }) => [label.replaceAll("\\", "/"), counts])),
  ).toEqual({
    "built in": { skill: 13 },
    "~/.claude/CLAUDE.md": { instructions: 1 },
    "~/.claude/skills": { skill: 2 },
    "plugin kit": { skill: 1, command: 1, subagent: 1 },
    "server tracker": { server: 1 },
  });
  expect([claude.unmeasured_servers, gemini.unmeasured_servers]).toMatchObject([[{ name: "wiki" }], []]);
  // Claude Code sends the tools' names, and Gemini CLI their schemas.
  expect(gemini.servers[0].tokens).toBeGreaterThan(5 * claude.servers[0].tokens);
});

it("names the three changes that save most, and spares a plugin that is in use", async () => {
  const box = busyHome();
  const changes = async () => (await takeInventory(box.context)).advice.map(({ change }) => change);
  expect(await changes()).toEqual([
    expect.stringContaining("server tracker"),
    expect.stringMatching(/^Halve .*CLAUDE.md/),
    expect.stringContaining("plugin kit"),
  ]);
  record(box.home, "claude", [["skill", "kit:draw"]]);
  expect((await changes()).join()).not.toContain("plugin kit");
});

it("does not advise halving a short instruction file", async () => {
  const { advice, agents } = await takeInventory(
    sandbox({ ".claude/CLAUDE.md": "Be brief. ".repeat(40) }).context,
  );
  expect(agents.claude.by_kind.instructions.tokens).toBeGreaterThan(50);
  expect(advice).toEqual([]);
});

it("counts capfind's own server without a probe, as the server lists it", async () => {
  expect(finderOffer([]).tools, "Run `npm run docs`.").toEqual(FINDER_TOOLS.map(listing));
  const { gemini } = (await takeInventory(sandbox(CONNECTED.gemini).context)).agents;
  expect(gemini).toMatchObject({ servers: [{ tools: 9, serves: [] }], unmeasured_servers: [] });
});

it("advises no move that would cost more than it saves", async () => {
  const box = sandbox({ ".gemini/settings.json": { mcpServers: { tracker: SERVER } } });
  probe(box, "tracker", TOOLS.slice(0, 2));
  expect((await takeInventory(box.context)).advice).toEqual([]);
});

it("remembers token counts, counts a new text, and outlives a damaged file", async () => {
  const { context } = sandbox();
  const run = async (...texts) => {
    let passes = 0;
    const counts = await withTokenCounts(context, (count) => ++passes && texts.map(count));
    expect(counts).toEqual(texts.map(countTokens));
    return passes;
  };
  await run("one");
  expect(existsSync(context.library)).toBe(false);
  writeFiles(indexFolder(context), { "token-counts.json": "{" });
  expect([await run("one"), await run("one"), await run("two words"), await run("one")]).toEqual([
    1, 1, 2, 1,
  ]);
});

it("prints all of that with each one's use, and no secret", async () => {
  const box = busyHome();
  record(
    box.home,
    "claude",
    [
      ["skill", "job-00"],
      ["tool", "wiki", "read", {}],
    ],
    { at: Date.now() - 5000 },
  );
  const { stdout } = await box.run([
    "inventory",
    "--agent",
    "claude",
    "gemini",
    "--model",
    "claude-haiku-4-5",
  ]);
  for (const pattern of [
    /Claude Code .* within 8,000 characters/,
    /Not measured \(not probed\): wiki/,
    /job-00 .* 1 use, last today/,
    /job-01 .* none since/,
    /wiki +not measured .* 1 use/,
    /tracker .* no data/,
    /What would save most\n +1\. /,
  ])
    expect(stdout).toMatch(pattern);
  expect(stdout + JSON.stringify(await takeInventory(box.context))).not.toContain("hunter2");
});

it("counts an instruction file once, whatever imports it, and goes on past what it cannot read", async () => {
  const box = sandbox({
    ".claude/CLAUDE.md": "@a.md @rules @missing.md `@b.md`",
    ".claude/a.md": "@CLAUDE.md @~/.claude/rules/style.md",
    ".claude/b.md": "Quoted, so not imported.",
    ".claude/rules/style.md": Buffer.from("\ufeffShort lines.", "utf16le"),
    ".claude/rules/later.md": "---\npaths: [src/**]\n---\nLater.",
    ".claude/rules/huge.md": Buffer.alloc(9 * 2 ** 20),
  });
  linkFolder(join(box.home, ".claude/rules"), join(box.home, ".claude/rules/loop"));
  mkdirSync(join(box.project, "CLAUDE.md"));
  writeFiles(box.project, { "AGENTS.md": "Read where there is no CLAUDE.md." });
  const { agents, diagnostics } = await takeInventory(box.context);
  expect(agents.claude.parts.map(({ name }) => name)).toEqual(["CLAUDE.md", "a.md", "style.md", "AGENTS.md"]);
  expect(diagnostics).toMatchObject([{ code: "TOO_LARGE" }]);
});
