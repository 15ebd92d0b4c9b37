import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { linkFolder, writeFiles } from "../support/sandbox.js";
import { attach, BASKET_BUTTON, CATALOG, project, refusal, relabel, shop } from "./support.js";

const ids = (nodes) => nodes.map((entry) => entry.id ?? entry.node.id);

describe("opening", () => {
  it("reports a ready project, its modules, routes and contracts", () => {
    const app = shop();
    expect(app.open().result.projects).toMatchObject([
      {
        project_id: "shop",
        status: "ready",
        semantic_state: "validated",
        diagnostic_counts: { errors: 0, warnings: 1 },
      },
    ]);
    const overview = app.result("project.overview");
    expect(overview.modules).toHaveLength(6);
    expect(ids(overview.entry_points)).toEqual(["page:Catalog", "page:Checkout"]);
    expect(overview.contracts).toMatchObject([{ name: "Shop", path: "contracts/shop.axiom" }]);
    expect(overview.diagnostics).toMatchObject([{ code: "AUI059", line: 3, column: 25 }]);
    expect(app.read(".axiom/semantic/.gitignore")).toBe("*\n");
  });

  it("reads a project without its UI lock, declares the gap, and offers no edit", () => {
    const app = shop();
    rmSync(join(app.root, "axiom.ui.lock.json"));
    expect(app.open().result.projects[0]).toMatchObject({
      status: "needs_preparation",
      preparation: [{ kind: "missing_lock", path: ".axiom/axiom.ui.lock.json" }],
    });
    const found = app.ask("node.find", { query: "Clear", kind: "element", limit: 5 });
    expect(found.result.nodes).toHaveLength(1);
    expect(found.coverage).toMatchObject({ exhaustive: false, gaps: [{ reason: "unavailable_evidence" }] });
    expect(refusal(app.ask("node.edits", { nodes: [BASKET_BUTTON] }))).toBe("compile_failed/not_validated");
  });

  it.each([
    [CATALOG, "list_teas(", "list_cakes(", "lock_mismatch"],
    [CATALOG, "(search: search)", "(text: search)", "lock_mismatch"],
    [CATALOG, "query teas", "mutation teas", "lock_mismatch"],
    ["pages/checkout.acore", "loyalty.redeem", "loyalty.steal", "AUI077"],
    ["AxiomDeps.toml", '["total_cents", "note"]', '["note"]', "AUI084"],
    ["axiom.ui.lock.json", '"contracts"', "contracts", "AUI010"],
  ])("holds sources to the lock and manifest (%s: %s)", (path, from, to, code) => {
    const app = shop();
    app.head();
    app.replace(path, from, to);
    const { ok, checks } = app.result("check.run", { checks: ["compile"] });
    expect([ok, checks[0].diagnostics[0].code]).toEqual([false, code]);
  });

  it("takes any entry file, named by the client or by the project", () => {
    const source = (name) => `module a.ui page ${name} { view { Text("x") } }`;
    const app = project({
      "src/main.acore": source("A"),
      "b.acore": source("B"),
      "axiom.app.toml": 'entry = "src/main.acore"',
    });
    expect(app.open().result.projects[0].entry).toBe("src/main.acore");
    const { workspace } = app.open({ roots: [{ path: app.root, entry: "b.acore" }] });
    const found = attach(app.root).result("node.find", { query: "", kind: "page", limit: 5 }, { workspace });
    expect(ids(found.nodes)).toEqual(["page:B"]);
  });

  it("answers another target with `unsupported`", () => {
    expect(shop().open({ target: "ios" }).result.projects[0].status).toBe("unsupported");
  });

  it("opens 2,000 source files and refuses one more", () => {
    const names = Array.from({ length: 2000 }, (_, index) => `C${index}`);
    const main = (count) =>
      `module a.ui\n${names
        .slice(0, count)
        .map((name) => `use model ${name} from "${name}.acore"\n`)
        .join("")}`;
    const app = project({
      "main.acore": main(1999),
      ...Object.fromEntries(names.map((name) => [`${name}.acore`, `module a.ui model ${name} {}`])),
    });
    expect(app.open().result.projects[0].semantic_state).toBe("validated");
    writeFiles(app.root, { "main.acore": main(2000) });
    expect(refusal(app.open())).toBe("resource_limit/too_many_modules");
  });

  it("reads nothing outside the root, by import or by link", () => {
    const app = project(
      'use page A from "../outside/a.acore"\nuse page B from "linked/a.acore"\nuse page C from "c.acore"',
    );
    const outside = join(app.root, "..", "outside");
    writeFiles(outside, { "a.acore": "module secret.ui page A {} page B {} page C {}" });
    linkFolder(outside, join(app.root, "linked"));
    symlinkSync(join(outside, "a.acore"), join(app.root, "c.acore"));
    const { modules, diagnostics } = app.result("project.overview");
    expect(modules).toHaveLength(1);
    expect(diagnostics.map(({ code }) => code)).toEqual(["path_escape", "path_escape", "path_escape"]);
    expect(refusal(app.open({ roots: [{ path: app.root, entry: "c.acore" }] }))).toBe(
      "permission_denied/path_escape",
    );
  });

  it("keeps no state behind a link that leaves the root", () => {
    const app = project("");
    mkdirSync(join(app.root, "..", "outside"));
    linkFolder(join(app.root, "..", "outside"), join(app.root, ".axiom"));
    expect(refusal(app.open())).toBe("permission_denied/path_escape");
  });
});

describe("reading", () => {
  it("finds by name, id and literal, within an owner", () => {
    const app = shop();
    expect(app.result("node.find", { query: " BASKET", limit: 9 }).matches).toEqual([
      { node: "state:Catalog.basket_count", reasons: ["name", "id"] },
      { node: "state:Catalog.basket_label", reasons: ["name", "id", "property_value"] },
      { node: BASKET_BUTTON, reasons: ["property_value"] },
    ]);
    expect(app.result("node.find", { query: "button", owner: "page:Checkout", limit: 9 }).nodes).toHaveLength(
      2,
    );
  });

  it("gives properties in authored order and edges in the protocol's", () => {
    const [button, banner] = shop().result("node.get", {
      nodes: [BASKET_BUTTON, "element:Catalog/view/0/0"],
    }).nodes;
    expect(button.properties).toEqual([
      { name: "label", value: "Basket", type: "String", editable: true },
      { name: "disabled", value: "is_empty", type: "Binding", editable: false },
      { name: "on_press", value: "pay", type: "Action", editable: false },
    ]);
    expect(button.edges.map(({ kind, node }) => `${kind} ${node}`)).toEqual([
      "child_of element:Catalog/view/0",
      "reads derived:Catalog.is_empty",
      "triggers action:Catalog.pay",
    ]);
    expect(banner.properties[1]).toMatchObject({ name: "compact", value: false, origin: "inherited" });
  });

  it("lists a path once, though two edges join its nodes", () => {
    const app = project("page P { state n: Int = 0 action up() { n = n + 1 } }");
    const { paths, edges } = app.result("graph.query", {
      from: ["action:P.up"],
      mode: "paths",
      to: ["state:P.n"],
    });
    expect([paths.length, edges.length]).toEqual([1, 2]);
  });

  it("follows paths across files, and says where depth cut a walk short", () => {
    const app = shop();
    expect(
      app.result("graph.query", { from: [BASKET_BUTTON], mode: "paths", to: ["page:Checkout"] }).paths,
    ).toEqual([{ nodes: [BASKET_BUTTON, "action:Catalog.pay", "page:Checkout"] }]);
    const impact = (max_depth) =>
      app.ask(
        "impact.analyze",
        { targets: ["state:Catalog.basket_count"], direction: "dependents" },
        { limits: { max_depth } },
      );
    expect(ids(impact(9).result.impacted)).toContain(BASKET_BUTTON);
    expect(impact(9).coverage.exhaustive).toBe(true);
    expect(impact(1).truncation.omissions).toMatchObject([
      { reason: "max_depth", frontier: expect.arrayContaining(["derived:Catalog.is_empty"]) },
    ]);
    expect(impact(1).coverage.exhaustive).toBe(false);
  });

  it("keeps a button's context under 2 KB, and expands what it left out", () => {
    const app = shop();
    const params = { focus: [BASKET_BUTTON], purpose: "change_input" };
    expect(app.ask("context.build", params).truncation.used.bytes).toBeLessThan(2048);
    const tight = app.ask("context.build", params, { limits: { max_bytes: 500 } });
    expect(ids(tight.result.items)).toEqual([BASKET_BUTTON]);
    const expand = tight.truncation.omissions[0].expand.map(({ ref }) => ref);
    expect(app.result("context.build", { ...params, expand }).items.map(({ required }) => required)).toEqual([
      true,
      true,
      true,
    ]);
  });

  it("sheds bodies before properties, with refs that bring them back", () => {
    const app = shop();
    const { result, truncation } = app.ask(
      "node.get",
      { nodes: ["element:Catalog/view/0"], projection: "full" },
      { limits: { max_bytes: 1100 } },
    );
    expect(Object.keys(result.nodes[0])).toEqual(["node", "properties", "edges", "provenance"]);
    expect(truncation.used.bytes).toBeLessThanOrEqual(1100);
    const expand = [truncation.omissions[0].expand[0].ref];
    expect(
      app.result("context.build", { focus: ["page:Catalog"], purpose: "understand", expand }).items[1].source
        .text,
    ).toContain("Brewing");
  });

  it.each([
    ["project.overview", "modules", () => ({})],
    ["node.find", "nodes", () => ({ query: "", limit: 50 })],
    [
      "graph.query",
      "edges",
      () => ({
        from: ["action:Catalog.add", "action:Checkout.confirm"],
        mode: "dependencies",
        transitive: true,
      }),
    ],
    ["changes.since", "nodes", (since) => ({ since })],
  ])("pages %s to the same list as one answer", (operation, list, paramsFor) => {
    const app = shop();
    const params = paramsFor(app.head());
    app.replace(CATALOG, "      Banner(", '      Text("new")\n      Banner(');
    const pages = [app.ask(operation, params, { limits: { max_items: 2 } })];
    const first = pages[0].truncation.continuation;
    for (let cursor = first; cursor; cursor = pages.at(-1).truncation.continuation) {
      pages.push(app.ask(operation, { ...params, cursor }, { limits: { max_items: 2 } }));
    }
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap(({ result }) => result[list])).toEqual(app.result(operation, params)[list]);
    expect(refusal(app.ask("node.find", { query: "x", limit: 1, cursor: first }))).toBe(
      "invalid_arguments/cursor_request",
    );
    app.replace(CATALOG, "new", "newer");
    expect(refusal(app.ask(operation, { ...params, cursor: first }))).toBe(
      "invalid_arguments/cursor_snapshot",
    );
  });

  it("lowers limits that are too high and skips unknown fields", () => {
    const { truncation } = shop().ask(
      "project.overview",
      { later: 1 },
      { limits: { max_items: 999 }, later: 2 },
    );
    expect(truncation.limits.max_items).toBe(200);
  });

  it("checks unsaved files without writing them", () => {
    const app = shop();
    const content = app.read(CATALOG).replace("on_press: pay", "on_press: nope");
    const files = [
      {
        path: CATALOG,
        content,
        sha256: app.propose([relabel(BASKET_BUTTON, "Basket", "B")]).result.files[0].before_sha256,
      },
    ];
    expect(app.result("check.run", { checks: ["compile"], files }).ok).toBe(false);
    expect(app.result("check.run", { checks: ["compile"] }).ok).toBe(true);
    files[0].sha256 = "0".repeat(64);
    expect(refusal(app.ask("check.run", { checks: ["compile"], files }))).toBe(
      "invalid_arguments/sha256_mismatch",
    );
  });
});

describe("snapshots", () => {
  it("are named by content, outlive the process and notice outside edits", () => {
    const app = shop();
    const first = app.head();
    expect(shop().head()).toBe(first);
    app.replace(CATALOG, '"Basket"', '"Teapot"');
    app.replace("styles/base.acss", "24px", "25px");
    const old = attach(app.root).ask("node.get", { nodes: [BASKET_BUTTON] }, { snapshot: first });
    expect(old.result.nodes[0].properties[0].value).toBe("Basket");
    expect(old.snapshot.disk.changes.map(({ path }) => path)).toEqual([CATALOG, "styles/base.acss"]);
    expect(app.head()).not.toBe(first);
  });

  it("check the users of a component again when only the component changes", () => {
    const app = shop();
    app.head();
    app.replace("components/banner.acore", "compact: Bool = false", "compact: Bool");
    expect(app.result("check.run", { checks: ["compile"] }).checks[0].diagnostics[0]).toMatchObject({
      code: "missing_prop",
      path: CATALOG,
    });
  });

  it("keep the last validated one through any number of broken ones", () => {
    const app = shop();
    const good = app.head();
    for (let count = 0; count < 20; count++) {
      writeFileSync(join(app.root, CATALOG), `module a.ui page Catalog { ${count}`);
      app.head();
    }
    const { snapshot } = attach(app.root).ask(
      "node.get",
      { nodes: [BASKET_BUTTON] },
      { snapshot: "last_validated" },
    );
    expect(snapshot).toMatchObject({ id: good, historical: true });
  });

  it("start afresh when the state folder is deleted", () => {
    const app = shop();
    const old = app.head();
    app.replace(CATALOG, "Basket", "Bag");
    rmSync(join(app.root, ".axiom"), { recursive: true });
    expect(refusal(app.ask("project.overview", {}, { snapshot: old }))).toBe("not_found/snapshot_unknown");
    expect(app.result("changes.since", { since: old }).history).toBe("unknown");
  });

  it("relocate nodes after an outside edit, and tell whether a scope changed", () => {
    const app = shop();
    const since = app.head();
    app.replace(CATALOG, '      Input(value: search, placeholder: "Search")\n', "");
    app.replace(CATALOG, "Loose-leaf", "Fine");
    const nodes = [
      "state:Catalog.search",
      "element:Catalog/view/0/0",
      "element:Catalog/view/0/1",
      BASKET_BUTTON,
      "page:Nope",
    ];
    expect(
      app
        .result("node.relocate", { from_snapshot: since, nodes })
        .relocations.map((to) => [to.status, to.basis, to.new_id]),
    ).toEqual([
      ["ok", "exact", nodes[0]],
      ["ok", "path", nodes[1]],
      ["removed", "missing", null],
      ["ok", "text", "element:Catalog/view/0/3"],
      ["missing", "missing", null],
    ]);
    const isRelevant = (scope) => app.result("changes.since", { since, scope }).relevant;
    expect(
      [{ nodes: [nodes[0]] }, { paths: ["main.acore"] }, { nodes: [BASKET_BUTTON] }].map(isRelevant),
    ).toEqual([false, false, true]);
  });
});
