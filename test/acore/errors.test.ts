import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../support/sandbox.js";
import { attach, BASKET_BUTTON, CATALOG, project, refusal, relabel, shop, succeeded } from "./support.js";

const RELABEL = relabel(BASKET_BUTTON, "Basket", "Bag");

/** Each provokes its code, and then takes the way out that the error shows. */
const SCENARIOS = {
  unsupported_operation(app, expectRefused) {
    const response = expectRefused(
      app.send({ protocol: "other/v9", operation: "capabilities", params: {} }),
      "protocol_unsupported",
    );
    expect(succeeded(app.follow(response)).manifest.operations).toHaveLength(17);
    expectRefused(app.ask("node.paint"), "unknown_operation");
    const unoffered = expectRefused(app.propose([{ ...RELABEL, property: "disabled" }]), "edit_not_offered");
    const [{ property }] = succeeded(app.follow(unoffered)).nodes[0].options;
    app.edit({ ...RELABEL, property });
  },
  invalid_arguments(app, expectRefused) {
    expectRefused(app.ask("node.find", { query: "x" }), "schema");
    expectRefused(app.ask("project.overview", {}, { limits: { max_items: 0 } }), "limit_out_of_range");
    expectRefused(app.propose([RELABEL], { base_snapshot: "latest" }), "schema");
    expectRefused(app.propose([{ ...RELABEL, expected_version: "x" }]), "schema");
    expectRefused(app.propose([{ ...RELABEL, new_value: 1 }]), "wrong_value_type");
    expectRefused(app.propose([{ ...RELABEL, new_value: "Basket" }]), "no_op");
    const { new_value: _, ...binding } = {
      ...RELABEL,
      kind: "bind_property",
      target: "state:Catalog.basket_count",
    };
    expectRefused(app.propose([binding]), "incompatible_state");
    const twoRoots = expectRefused(
      app.open({ roots: [{ path: app.root }, { path: app.root }] }),
      "multiple_roots",
    );
    succeeded(app.follow(twoRoots));
  },
  resource_limit(app, expectRefused) {
    expectRefused(app.propose(Array(51).fill(RELABEL)), "too_many_operations");
    expectRefused(
      app.ask("capabilities", { deep: JSON.parse(`${"[".repeat(70)}${"]".repeat(70)}`) }),
      "json_depth_limit",
    );
    expectRefused(project(`// ${"x".repeat(2 ** 21)}`).open(), "file_too_large");
    const { candidate } = succeeded(app.propose([RELABEL]));
    const late = expectRefused(attach(app.root, { timeoutMs: 0 }).apply(candidate, "once"), "timeout");
    expect(late.error).toMatchObject({ retryable: "same_request", details: { outcome: "not_applied" } });
    expect(succeeded(app.follow(late, 0, { request_id: "once" })).receipt.outcome).toBe("applied");
  },
  internal(app, expectRefused) {
    writeFiles(app.root, {
      ".axiom/semantic/state.sqlite": "not a database, although long enough to be taken for one",
    });
    expect(expectRefused(app.open(), "damaged_state").error.message).toContain("Deleting .axiom/semantic/");
    rmSync(join(app.root, ".axiom"), { recursive: true });
    succeeded(app.open());
  },
  not_found(app, expectRefused) {
    const response = expectRefused(app.ask("node.get", { nodes: ["state:Home.search"] }));
    expect(succeeded(app.follow(response)).nodes[0].id).toBe("state:Catalog.search");
    succeeded(
      app.follow(expectRefused(app.ask("project.overview", {}, { workspace: "ws-0" }), "workspace_unknown")),
    );
    expectRefused(project({ "notes.txt": "" }).open(), "project_not_found");
  },
  permission_denied(app, expectRefused) {
    succeeded(
      app.follow(expectRefused(app.open({ roots: [{ path: join(app.root, "..") }] }), "root_not_allowed")),
    );
    expectRefused(app.open({ roots: [{ path: app.root, entry: "../main.acore" }] }), "path_escape");
    expectRefused(
      app.propose([
        {
          kind: "import",
          op: "add",
          path: CATALOG,
          import_kind: "model",
          symbol: "M",
          from: "../../m.acore",
        },
      ]),
      "path_escape",
    );
  },
  snapshot_expired(app, expectRefused) {
    const snapshot = app.head();
    for (let count = 0; count < 16; count++) {
      app.replace(CATALOG, "Brewing", "Brewing.");
      app.head();
    }
    succeeded(app.follow(expectRefused(app.ask("project.overview", {}, { snapshot }), "evicted")));
    expect(app.result("changes.since", { since: snapshot }).history).toBe("expired");
  },
  stale_snapshot(app, expectRefused) {
    const base_snapshot = app.head();
    app.replace(CATALOG, '      Banner(title: "Loose-leaf teas")\n', "");
    const response = expectRefused(app.propose([RELABEL], { base_snapshot }), "base_not_head");
    const { new_id } = succeeded(app.follow(response)).nodes.find(({ old_id }) => old_id === BASKET_BUTTON);
    succeeded(app.propose([{ ...RELABEL, node: new_id }], { base_snapshot: response.snapshot.id }));
  },
  compile_failed(app, expectRefused) {
    const insert = (element) => ({
      kind: "list_element",
      op: "insert",
      anchor: BASKET_BUTTON,
      position: "after",
      old_text: app.textOf(BASKET_BUTTON),
      element,
    });
    const { error } = expectRefused(app.propose([insert("Text(serch)"), RELABEL]));
    expect(error).toMatchObject({
      operation_index: 0,
      diagnostics: [{ code: "unknown_name", path: CATALOG }],
    });
    const corrected = app.result(
      error.next_actions[0].operation,
      { operations: [insert("Text(search)")] },
      { base_snapshot: app.head() },
    );
    expect(corrected.outcome).toBe("supported");
  },
  precondition_failed(app, expectRefused) {
    const [{ option_id, fingerprint }] = app.options(BASKET_BUTTON);
    app.replace("main.acore", "TeaShop", "Teas");
    expectRefused(app.propose([{ ...RELABEL, option: { option_id, fingerprint } }]), "option_stale");
    expectRefused(
      app.propose([{ ...RELABEL, expected_node_version: "0".repeat(64) }]),
      "node_version_mismatch",
    );
    expectRefused(
      app.propose([{ kind: "list_element", op: "remove", node: BASKET_BUTTON, old_text: "Button()" }]),
      "old_text_mismatch",
    );
    const response = expectRefused(app.propose([{ ...RELABEL, old_value: "Cart" }]), "old_value_mismatch");
    app.edit({ ...RELABEL, old_value: succeeded(app.follow(response)).nodes[0].properties[0].value });
  },
  ambiguous_owner(_app, expectRefused) {
    const app = project(
      'page P { state row: String = "" state title: String = "" view { List(items: []) { row => Button(label: "x") } } }',
    );
    const bind = (target) => ({
      kind: "bind_property",
      node: "element:P/view/0/0",
      property: "label",
      old_value: "x",
      target,
    });
    const response = expectRefused(app.propose([bind("state:P.row")]), "shadowed_name");
    app.edit(bind(succeeded(app.follow(response)).nodes[0].options[1].states[0]));
    const twice = project('page P { view { Button(label: "x", label: "x") } }');
    expectRefused(twice.propose([relabel("element:P/view/0", "x", "y")]), "duplicate_property");
    const latin1 = project({
      "main.acore": Buffer.from('module a.ui page P { view { Button(label: "x") } } // é', "latin1"),
    });
    expectRefused(latin1.propose([relabel("element:P/view/0", "x", "y")]), "unverified_span");
  },
  read_only_origin(app, expectRefused) {
    const inherited = {
      kind: "set_property",
      node: "element:Catalog/view/0/0",
      property: "compact",
      old_value: false,
      new_value: true,
    };
    expectRefused(app.propose([inherited]), "inherited");
    app.replace(CATALOG, "module", "// @generated\nmodule");
    const [{ options, unavailable }] = succeeded(
      app.follow(expectRefused(app.propose([RELABEL]), "generated")),
    ).nodes;
    expect([options, unavailable[0].code]).toEqual([[], "read_only_origin"]);
  },
  conflict(app, expectRefused) {
    const first = succeeded(app.propose([RELABEL], { request_id: "a" })).candidate;
    const rival = relabel("element:Catalog/view/0/2", "Clear", "Reset");
    expectRefused(app.propose([rival], { request_id: "a" }), "request_id_reused");
    const second = succeeded(app.propose([rival])).candidate;
    succeeded(app.apply(first));
    const { snapshot } = app.follow(expectRefused(app.apply(second), "concurrent_candidate"));
    succeeded(app.apply(succeeded(app.propose([rival], { base_snapshot: snapshot.id })).candidate));
  },
  insufficient_context(app, expectRefused) {
    const response = expectRefused(
      app.ask(
        "context.build",
        { focus: [BASKET_BUTTON], purpose: "change_input" },
        { limits: { max_bytes: 50 } },
      ),
    );
    const limits = { max_bytes: response.error.details.required_bytes };
    expect(succeeded(app.follow(response, 0, { limits })).items).toHaveLength(1);
  },
};

describe("error codes", () => {
  it("all have a scenario", () => {
    expect(Object.keys(SCENARIOS)).toEqual(shop().result("capabilities").manifest.error_codes);
  });

  it.each(Object.keys(SCENARIOS))("%s", (code) => {
    SCENARIOS[code](shop(), (response, reason) => {
      expect(refusal(response)).toBe(reason ? `${code}/${reason}` : code);
      return response;
    });
  });
});
