import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, test } from "vitest";
import { sandbox, skillText } from "../support/sandbox.js";
import { converse, REAL_CLIENTS } from "./rig/converse.js";
import { isolate } from "./rig/isolate.js";
import { programOf } from "./rig/packages.js";

const SERVER = "local-capability-finder";
const ID = "library:skill:tide-tables";
const PROMPT = "Read the tide tables before a harbour departure";
const HINT = "pass its ID to load_skill";
const BLOCK = "## find-best-skills";

const SKILLS = {
  "ai-agent-library/skills/tide-tables/SKILL.md": skillText(
    "tide-tables",
    "Reads tide tables to plan a harbour departure.",
    "Leave two hours before high water.",
  ),
  "ai-agent-library/skills/kiln-log/SKILL.md": skillText("kiln-log", "Records kiln firings."),
};

/** Each client has instructions of the user's own, in a file that a careless block would hide. */
const OWN_WORDS = "Always sign off as the harbour master.";
const HOMES = {
  claude: { ".claude/CLAUDE.md": OWN_WORDS },
  codex: { ".codex/AGENTS.override.md": OWN_WORDS },
  gemini: { ".gemini/GEMINI.md": OWN_WORDS },
  opencode: { ".claude/CLAUDE.md": OWN_WORDS, ".config/opencode/opencode.jsonc": "{\n  // mine\n}\n" },
  omp: { ".agents/AGENTS.md": OWN_WORDS, ".omp/agent/mcp.json": "{}" },
};

describe.each([...REAL_CLIENTS, ...(process.env.CAPFIND_TEST_OMP ? ["omp"] : [])])("%s", (client) => {
  test("gets the hint, searches and loads, lists an activated skill, and loses the server", async () => {
    const box = sandbox({ ...SKILLS, ...HOMES[client] });
    const place = { home: box.home, cwd: box.project };
    const agent = ["--agent", client];
    await box.json(["add", ...agent]);
    await box.json(["auto", "enable", "--hook", "--mode", "smart", ...agent]);
    if (client === "codex") await trustHook(place);

    const script = [
      { server: SERVER, tool: "search_capabilities", input: { query: "tide tables", agent: client } },
      { server: SERVER, tool: "load_skill", input: { capability_id: ID } },
    ];
    const connected = await converse(client, { ...place, prompt: PROMPT, script, allow: [SERVER] });
    const [first] = connected.requests;
    for (const text of [HINT, ID, BLOCK, OWN_WORDS]) expect(first.includes(text), text).toBe(true);
    for (const text of ["high water", "kiln-log"]) expect(first.includes(text), text).toBe(false);
    expect(connected.results).toEqual([expect.stringContaining(ID), expect.stringContaining("high water")]);

    await box.json(["activate", "library:skill:kiln-log", ...agent]);
    await box.json(["auto", "disable"]);
    await box.json(["remove", ...agent]);
    const removed = await converse(client, { ...place, prompt: PROMPT, script: script.slice(0, 1) });
    const [later] = removed.requests;
    for (const text of ["kiln-log", OWN_WORDS]) expect(later.includes(text), text).toBe(true);
    expect(later.match(/capability.finder|find-best-skills|load_skill/)).toBeNull();
    expect(removed.results).toEqual([expect.not.stringContaining(ID)]);
  });
});

/** Does in the throwaway home what a person does in Codex when they review the hook. */
async function trustHook({ home, cwd }) {
  let hooks = [];
  await isolate([programOf("codex"), "app-server"], {
    home,
    cwd,
    talk({ stdin, stdout }) {
      const send = (message) => stdin.write(`${JSON.stringify(message)}\n`);
      createInterface({ input: stdout }).on("line", (line) => {
        const { id, result } = JSON.parse(line);
        if (id === 1) {
          send({ method: "initialized" });
          send({ id: 2, method: "hooks/list", params: { cwds: [cwd] } });
        } else if (id === 2) {
          hooks = result.data[0].hooks;
          stdin.end();
        }
      });
      send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
    },
  });
  expect(hooks).toMatchObject([{ trustStatus: "untrusted" }]);
  const [{ key, currentHash }] = hooks;
  const trust = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
  appendFileSync(join(home, ".codex", "config.toml"), trust);
}
