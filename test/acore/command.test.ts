import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { runNode } from "../support/sandbox.js";
import { ACORE_SEMANTIC, BASKET_BUTTON, CATALOG, expectValid, PROTOCOL, relabel, shop } from "./support.js";

const run = (args, options) => runNode([ACORE_SEMANTIC, ...args], options);

describe("check", () => {
  it("prints excerpts, fails on errors and stores nothing", async () => {
    const app = shop();
    app.replace(CATALOG, 'Button(label: "Clear", on_press: clear)', 'Button(label: "\x7f", on_press: wipe)');
    const { status, stdout } = await run(["check"], { cwd: app.root });
    expect(stdout).toContain(
      [
        "pages/catalog.acore:27:36:unknown_handler: error No action is named `wipe`",
        '  27 |       Button(label: "\ufffd", on_press: wipe)',
        "     |                                    ^^^^",
        "",
        "6 files checked: 1 error, 1 warning",
      ].join("\n"),
    );
    expect([status, existsSync(join(app.root, ".axiom"))]).toEqual([1, false]);
  });

  it("takes another entry and gives JSON", async () => {
    const { status, stdout } = await run([
      "check",
      shop().root,
      "--entry",
      "./components/tea_card.acore",
      "--json",
    ]);
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { ok: true, files: 2, diagnostics: [] }]);
  });

  it("names a folder that holds no project", async () => {
    expect(await run(["check", join(shop().root, "pages")])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no main.acore"),
    });
  });
});

describe("transports", () => {
  it("print the version and the manifest without a project", async () => {
    expect((await run(["--version"])).stdout).toMatch(/^acore-semantic@\S+ axiom-agent-semantic\/v1\n$/);
    expect(Object.keys(JSON.parse((await run(["--capabilities"])).stdout))).toEqual([
      "manifest",
      "toolchain",
    ]);
  });

  it("carry a change through separate one-shot processes", async () => {
    const app = shop();
    const ask = async (request) => {
      const input = `\ufeff${JSON.stringify({ protocol: PROTOCOL, ...request }, null, 2)}`;
      return expectValid(JSON.parse((await run(["--root", "."], { cwd: app.root, input })).stdout));
    };
    const { workspace, snapshot } = await ask({
      operation: "workspace.open",
      params: { roots: [{ path: app.root }] },
    });
    const operations = [relabel(BASKET_BUTTON, "Basket", "Bag")];
    const { result } = await ask({
      operation: "change.propose",
      workspace,
      base_snapshot: snapshot.id,
      request_id: "p",
      params: { operations },
    });
    await ask({
      operation: "change.apply",
      workspace,
      request_id: "a",
      params: { candidate: result.candidate.id, expected_candidate_version: 1 },
    });
    expect(app.read(CATALOG)).toContain('"Bag"');
  });

  it("answer every line in order, whatever it holds", async () => {
    const app = shop();
    const good = JSON.stringify({ protocol: PROTOCOL, operation: "capabilities", params: {} });
    const input = ["{", "[]", "", '{"operation":"capabilities"}', "x".repeat(5 * 2 ** 20), good].join("\r\n");
    const { stdout, stderr, status } = await run(["serve", "--root", app.root], { input });
    const answers = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(answers.map(({ error }) => error?.reason ?? error?.code)).toEqual([
      ...Array(3).fill("invalid_request"),
      "request_too_large",
      undefined,
    ]);
    expect([status, stderr]).toEqual([0, `workspace ${app.service.defaultWorkspace}\n`]);
  });

  it.each([
    ["legacy", {}],
    ["modern", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
  ])("serve the 17 tools to a %s MCP client", async (_era, options) => {
    const app = shop();
    const client = new Client({ name: "test", version: "1" }, options);
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [ACORE_SEMANTIC, "mcp"], cwd: app.root }),
    );
    onTestFinished(() => client.close());
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(17);
    expect(tools.find(({ name }) => name === "node_find").inputSchema.required).toEqual([
      "snapshot",
      "params",
    ]);

    const call = (name, args) => client.callTool({ name, arguments: args });
    await call("workspace_open", {
      workspace: "sent out of habit",
      params: { roots: [{ path: app.root }], language_profile: "acore-ui-extended" },
    });
    const edits = await call("node_edits", {
      snapshot: "latest",
      params: { nodes: ["component:Banner"], kinds: ["rename"] },
    });
    expect(expectValid(edits.structuredContent).result.nodes[0].options).toHaveLength(1);
    expect(JSON.parse(edits.content[0].text)).toEqual(edits.structuredContent);
    const missing = await call("node_get", { snapshot: "latest", params: { nodes: ["page:Nope"] } });
    expect([missing.isError, missing.structuredContent.error.code]).toEqual([true, "not_found"]);
  });
});
