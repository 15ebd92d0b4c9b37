import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { describe, expect, test } from "vitest";
import { connect, ERAS } from "../support/mcp.js";
import { sandbox, skillText } from "../support/sandbox.js";

const LONG = skillText("kiln", "Fires pottery.", "Raise the heat slowly, señor.\n".repeat(2500));
const FILES = {
  ".claude/skills/kiln/SKILL.md": LONG,
  ".claude/skills/kiln/cones.md": "Cone 6.",
  ".claude.json": { mcpServers: { playwright: { url: "https://a.example" } } },
};

describe.each(Object.keys(ERAS))("the %s era", (era) => {
  test("search, inspect and load", async () => {
    const { call } = await connect(sandbox(FILES), era);
    const rows = await call("search_capabilities", {
      query: "fire pottery",
      kind: "skill",
      agent: "codex",
      project_hint: "crafts",
    });
    expect(rows).toEqual([
      {
        id: "claude:skill:kiln",
        type: "skill",
        name: "kiln",
        reason: "Fires pottery.",
        availability: ["claude"],
        matched: ["description"],
      },
    ]);
    const record = await call("get_capability", { capability_id: rows[0].id });
    expect(record).toMatchObject({
      schema_version: 1,
      trust_status: "approved",
      installation_state: "available",
      version: null,
    });
    expect(
      (await call("search_capabilities", { query: record.legacy_ids[0].toUpperCase() }))[0].matched,
    ).toEqual(["exact"]);

    const wanted = { capability_id: record.legacy_ids[0], revision: record.content_hash };
    const pages = [await call("load_skill", wanted)];
    while (pages.at(-1).next_offset)
      pages.push(await call("load_skill", { ...wanted, offset: pages.at(-1).next_offset }));
    expect(pages).toHaveLength(3);
    expect(pages[0]).toMatchObject({ id: "claude:skill:kiln", files: ["cones.md"] });
    expect(pages.map(({ content }) => content).join("")).toBe(LONG);
    expect((await call("load_skill", { ...wanted, path: "cones.md" })).content).toBe("Cone 6.");

    const schema = await call("get_tool_schema", { capability_id: "tool:d80bb18de8e9afab" });
    expect(schema).toMatchObject({
      server: "playwright",
      schema: null,
      note: expect.stringContaining("prob"),
    });
    expect(Object.keys(await call("refresh_catalog"))).toEqual(["indexed", "path"]);
    expect(await call("get_contract_info")).toMatchObject({
      contract: "local-capability-finder",
      version: 1,
    });
  });

  test("errors carry their code, and every call is audited without its query", async () => {
    const box = sandbox(FILES);
    const { call } = await connect(box, era);
    const failures = [
      [
        "get_capability",
        { capability_id: "claude:skill:kilm" },
        "NOT_FOUND",
        /NOT_FOUND: .*Did you mean claude:skill:kiln\?$/,
      ],
      ["load_skill", { capability_id: "tool:d80bb18de8e9afab" }, "NOT_FOUND", /not a skill/],
      [
        "load_skill",
        { capability_id: "claude:skill:kiln", revision: "sha256:0" },
        "STALE_REVISION",
        /has changed/,
      ],
      ["search_capabilities", { query: "private words", agent: "nobody" }, "UNSUPPORTED_AGENT", /codex/],
      ["search_capabilities", { query: "private words", extra: 1 }, undefined, /extra/],
      ["search_capabilities", { query: " " }, undefined, /blank/],
      ["no_such_tool", {}, undefined, /no tool/],
    ];
    for (const [tool, args, code, message] of failures) {
      const error = await call(tool, args).catch((thrown) => thrown);
      expect([error.code, error.data?.code, error.message]).toEqual([
        -32602,
        code,
        expect.stringMatching(message),
      ]);
    }
    await call("search_capabilities", { query: "private words", agent: "codex" });
    const log = readFileSync(join(box.library, "_audit.log"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(log).toHaveLength(failures.length + 1);
    expect(log[0]).toMatchObject({ tool: "get_capability", status: "error", code: "NOT_FOUND" });
    expect(log.at(-1)).toEqual({
      ts: expect.any(Number),
      tool: "search_capabilities",
      status: "ok",
      arguments: { agent: "codex" },
    });
  });
});

test("the tool list and instructions cost under 900 tokens", async () => {
  const { client } = await connect(sandbox());
  const { tools } = await client.listTools();
  expect(countTokens(JSON.stringify(tools) + client.getInstructions())).toBeLessThan(900);
  for (const { inputSchema } of tools) expect(inputSchema.additionalProperties).toBe(false);
});

test("a script may pipe calls with no handshake, and gets ASCII answers to all of them", async () => {
  const params = { name: "load_skill", arguments: { capability_id: "claude:skill:kiln" } };
  const lines = [
    "{oops",
    '{"id": 1}',
    '{"jsonrpc":"2.0","id":2,"method":"nothing"}',
    JSON.stringify({ jsonrpc: "2.0", id: 3, method: "tools/call", params }),
  ];
  const { status, stdout, stderr } = await sandbox(FILES).run(["mcp"], { input: lines.join("\r\n") });
  const replies = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(replies.map(({ id, error }) => [id, error?.code])).toEqual([
    [null, -32700],
    [1, -32600],
    [2, -32601],
    [3, undefined],
  ]);
  expect(replies[3].result.content[0].text).toContain("señor");
  expect([status, stderr, /[^\n -~]/.test(stdout)]).toEqual([0, "", false]);
});

/** Pipes requests to one server, and gives the replies in the order of the requests. */
async function exchange(requests) {
  const lines = requests.map(([method, params], id) =>
    JSON.stringify({ jsonrpc: "2.0", id, method, params }),
  );
  const { stdout } = await sandbox(FILES).run(["mcp"], { input: lines.join("\n") });
  const replies = stdout.trim().split("\n");
  return replies.map((line) => JSON.parse(line)).sort((a, b) => a.id - b.id);
}

const modern = (version = "2026-07-28") => ({
  _meta: {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
  },
});

test.each([
  [{ protocolVersion: "2024-11-05" }, "2024-11-05"],
  [{ protocolVersion: "2025-03-26", clientInfo: { name: "script" } }, "2025-03-26"],
  [{}, "2025-11-25"],
  [undefined, "2025-11-25"],
])("a script may shake hands with %j", async (params, version) => {
  const [reply] = await exchange([["initialize", params]]);
  expect(reply.result.protocolVersion).toBe(version);
});

test.each([
  ["ping", {}],
  ["server/discover", modern()],
])("each request chooses its era, also after %s", async (...opening) => {
  const [, ...replies] = await exchange([
    opening,
    ["server/discover", modern()],
    ["tools/list", {}],
    ["tools/list", modern()],
    ["server/discover"],
    ["tools/list", { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } }],
    ["tools/list", modern("2020-01-01")],
    ["ping", modern()],
    ["initialize", modern()],
  ]);
  expect(replies.map(({ result, error }) => error?.code ?? result.resultType ?? "legacy")).toEqual([
    ...["complete", "legacy", "complete"],
    ...[-32602, -32602, -32022, -32601, -32601],
  ]);
  expect(replies[2].result).toMatchObject({ ttlMs: 3_600_000, cacheScope: "public" });
  expect(replies[5].error.data).toEqual({ supported: ["2026-07-28"], requested: "2020-01-01" });
});

test("null stands for an argument left out", async () => {
  const { call } = await connect(sandbox(FILES));
  expect(await call("search_capabilities", { query: "kiln", kind: null, limit: null })).toHaveLength(1);
  await expect(call("search_capabilities", { query: null })).rejects.toThrow(/query/);
});

test("a long pasted query arrives whole, line separators included", async () => {
  const query = "fire\u2028pottery señor ".repeat(20_000);
  const replies = await exchange([["tools/call", { name: "search_capabilities", arguments: { query } }]]);
  expect(replies.map(({ result }) => JSON.parse(result.content[0].text)[0].name)).toEqual(["kiln"]);
});

test("an overlong line is refused, and the next is served", async () => {
  const input = `"${"x".repeat(40 * 2 ** 20)}"\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n`;
  const { stdout } = await sandbox().run(["mcp"], { input });
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { error: { code: -32600, message: expect.stringContaining("32 MiB") } },
    { id: 1, result: {} },
  ]);
});
