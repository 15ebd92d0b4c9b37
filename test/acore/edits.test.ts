import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../support/sandbox.js";
import { BASKET_BUTTON, CATALOG, project, refusal, relabel, shop, succeeded } from "./support.js";

const view = (children) => `page P {\n  view {\n${children}\n  }\n}\n`;
const at = (path) => `element:P/view/${path}`;
const remove = (app, node) => ({ kind: "list_element", op: "remove", node, old_text: app.textOf(node) });
const insert = (app, anchor, position, element) => ({
  kind: "list_element",
  op: "insert",
  anchor,
  position,
  old_text: app.textOf(anchor),
  element,
});
const declare = (app, op, node, more) => ({
  kind: "declaration",
  op,
  [op === "create" ? "anchor" : "node"]: node,
  old_text: app.textOf(node),
  ...more,
});

/** Checks that an edit turns one piece of a file into another and leaves every other byte. */
function expectChange(app, path, from, to, ...operations) {
  const before = app.read(path);
  expect(before).toContain(from);
  const proposal = app.edit(...operations);
  expect(app.read(path)).toBe(before.replace(from, () => to));
  return proposal;
}

describe("the standard edits", () => {
  it("write values as literals, whatever they hold", () => {
    const value = '"), Text($"{x}\n\\ 😀';
    expectChange(
      shop(),
      CATALOG,
      '"Basket",',
      `${JSON.stringify(value)},`,
      relabel(BASKET_BUTTON, "Basket", value),
    );
    const operation = { kind: "set_property", node: at(0), property: "speed", old_value: -0.5, new_value: 2 };
    expectChange(project(view("View(speed: -0.5)")), "main.acore", "-0.5", "2.0", operation);
  });

  it("bind a group's field and swap a handler", () => {
    const app = shop();
    const node = "element:Checkout/view/4/0";
    expectChange(
      app,
      "pages/checkout.acore",
      '"Use points", on_press: redeem',
      "bill.note, on_press: confirm",
      {
        kind: "bind_property",
        node,
        property: "label",
        old_value: "Use points",
        target: "state:Checkout.bill.note",
      },
      {
        kind: "set_reference",
        node,
        property: "on_press",
        old_value: "redeem",
        target: "action:Checkout.confirm",
      },
    );
  });

  it.each([
    ["after", "    A() // a\n", "B()", "    A() // a\n    B()\n"],
    ["before", "    // a\n    A()\n", "B()", "    B()\n    // a\n    A()\n"],
    ["after", "    A() C()\n", "B()", "    A() B() C()\n"],
    ["after", "    A() C()\n", "B() // b", "    A() B() // b\n     C()\n"],
    ["after", "    A()\n", "B {\n  C()\n}", "    A()\n    B {\n      C()\n    }\n"],
    ["after", "    A()\n", "B {\n      C()\n    }", "    A()\n    B {\n      C()\n    }\n"],
  ])("insert %s %j", (position, from, element, to) => {
    const app = project(view(from));
    expectChange(app, "main.acore", from, to, insert(app, at(0), position, element));
  });

  it.each([
    ["    A()\n    B();\n", "    A()\n"],
    ["    A()\n    B() // kept\n", "    A()\n    // kept\n"],
    ["    A(); B(); C()\n", "    A(); C()\n"],
    ["    A() B {\n    }\n", "    A()\n"],
  ])("remove from %j", (from, to) => {
    const app = project(view(from));
    expectChange(app, "main.acore", from, to, remove(app, at(1)));
  });

  it("keep a byte-order mark and CRLF", () => {
    const app = project({ "main.acore": `\ufeffmodule a.ui\n${view("    A()")}`.replaceAll("\n", "\r\n") });
    expectChange(
      app,
      "main.acore",
      "A()",
      "A()\r\n    B {\r\n      C()\r\n    }",
      insert(app, at(0), "after", "B {\n  C()\n}"),
    );
  });

  it("create, update and remove declarations", () => {
    const app = shop();
    const declaration = "state open: Bool = true";
    expectChange(
      app,
      CATALOG,
      '= ""\n',
      `= ""\n  ${declaration}\n`,
      declare(app, "create", "state:Catalog.search", { position: "after", declaration }),
    );
    expectChange(
      app,
      CATALOG,
      "Bool = true",
      "Bool = false",
      declare(app, "update", "state:Catalog.open", { declaration: "state open: Bool = false" }),
    );
    expectChange(
      app,
      CATALOG,
      "  state open: Bool = false\n",
      "",
      declare(app, "remove", "state:Catalog.open"),
    );
    expectChange(
      app,
      "pages/checkout.acore",
      "1850",
      "0",
      declare(app, "update", "state:Checkout.bill.total_cents", { declaration: "total_cents: Int = 0" }),
    );
  });

  it("import a file that the project did not have, and drop the import once it is unused", () => {
    const app = shop({
      "components/seal.acore": 'module a.ui component Seal() { view { Text("Organic") } }',
    });
    const before = app.read(CATALOG);
    const line = 'use component Seal from "../components/seal.acore"';
    const { id_map } = app.edit(insert(app, BASKET_BUTTON, "after", "Seal()"), {
      kind: "import",
      op: "add",
      path: CATALOG,
      import_kind: "component",
      symbol: "Seal",
      from: "../components/seal.acore",
    });
    expect(id_map).toContainEqual({ old_id: null, new_id: "component:Seal" });
    const drop = { kind: "import", op: "remove", path: CATALOG, symbol: "Seal", old_text: line };
    expect(refusal(app.propose([drop]))).toBe("unsupported_operation/still_referenced");
    app.edit(remove(app, "element:Catalog/view/0/5"), drop);
    expect(app.read(CATALOG)).toBe(before);
  });

  it.each([
    ["B() C()", "invalid_arguments/schema"],
    ["B() } action evil() {", "compile_failed"],
    ["B() /*", "compile_failed"],
    ["Text(nope)", "compile_failed"],
  ])("refuse the element %j", (element, expected) => {
    const app = project(view("A()"));
    expect(refusal(app.propose([insert(app, at(0), "after", element)]))).toBe(expected);
  });
});

describe("batches", () => {
  it("take base ids and handles, and compose their id maps", () => {
    const app = project(view('    A()\n    B { Button(label: "x") }\n    C()'));
    const { operations, id_map } = app.edit(
      { ...insert(app, at(0), "before", 'Button(label: "new")'), handle: "fresh" },
      relabel(at("1/0"), "x", "y"),
      relabel({ handle: "fresh" }, "new", "newer"),
      remove(app, at(2)),
    );
    expect(app.read()).toContain('    Button(label: "newer")\n    A()\n    B { Button(label: "y") }\n  }');
    expect(operations[3].id_map).toEqual([{ old_id: at(3), new_id: null }]);
    expect(id_map).toEqual([
      { old_id: at(0), new_id: at(1) },
      { old_id: at(1), new_id: at(2) },
      { old_id: at("1/0"), new_id: at("2/0") },
      { old_id: at(2), new_id: null },
      { old_id: null, new_id: at(0) },
    ]);
  });

  it("are planned without being stored", () => {
    const app = shop();
    const plan = (...operations) => app.result("edit.plan", { operations }, { base_snapshot: app.head() });
    const dropAction = declare(app, "remove", "action:Catalog.clear");
    expect(plan(remove(app, "element:Catalog/view/0/2"), dropAction)).toMatchObject({
      outcome: "supported",
      files: [CATALOG],
      owners: [{ node: "page:Catalog" }],
    });
    expect(plan(dropAction)).toMatchObject({ outcome: "unsupported", files: [] });
    expect(plan(remove(app, BASKET_BUTTON), relabel(BASKET_BUTTON, "Basket", "x")).outcome).toBe(
      "unsupported",
    );
    expect(
      plan({ kind: "rename", node: "action:Catalog.pay", old_name: "pay", new_name: "buy" }).outcome,
    ).toBe("required_but_missing");
  });

  it("extend a candidate, which can be read and is applied whole", () => {
    const app = shop();
    const first = succeeded(
      app.propose([insert(app, BASKET_BUTTON, "before", 'Button(label: "a")')]),
    ).candidate;
    expect(
      app.ask("node.get", { nodes: [BASKET_BUTTON] }, { snapshot: first.snapshot }).snapshot.overlay,
    ).toBe(first.id);
    const second = succeeded(
      app.propose(
        [relabel(BASKET_BUTTON, "a", "b")],
        {},
        { candidate: first.id, expected_candidate_version: 1 },
      ),
    ).candidate;
    expect(refusal(app.apply(first))).toBe("precondition_failed/candidate_version_mismatch");
    const { receipt } = succeeded(app.apply(second));
    expect(receipt).toMatchObject({ candidate_version: 2, result_snapshot: second.snapshot });
    expect(
      app.result("node.relocate", { from_snapshot: first.base_snapshot, nodes: [BASKET_BUTTON] }).relocations,
    ).toMatchObject([{ new_id: "element:Catalog/view/0/5", relation: "proven" }]);
  });

  it("show a source diff, and flag a node whose meaning changed unasked", () => {
    const app = project("page P {\n  state a: Int = 0\n  view { Text(route) }\n}\n");
    const { candidate } = succeeded(
      app.propose([
        declare(app, "create", "state:P.a", { position: "after", declaration: "state route: Int = 1" }),
      ]),
    );
    const { semantic_diff, source_diff, risks } = app.result("change.inspect", { candidate: candidate.id });
    expect(semantic_diff.map(({ node, change, expected }) => [node.id, change, expected])).toEqual([
      [at(0), "modified", false],
      ["state:P.route", "added", true],
    ]);
    expect(risks).toMatchObject([{ kind: "unexpected_change", node: at(0) }]);
    expect(source_diff[0].hunks[0].lines.filter((line) => line[0] !== " ")).toEqual([
      "+  state route: Int = 1",
    ]);
  });
});

describe("any batch of insertions, removals and moves", () => {
  it("has an id map that leads every node to itself", () => {
    const children =
      '    Text("a") View(id: "b") { Text("c"); Text("d") }\n    View(id: "e") {\n      // f\n      Text("f") // f\n      View(id: "g") {}\n    }';
    const app = project(view(children)).extended();
    const labels = (snapshot) => {
      const nodes = app.result("node.find", { query: "", kind: "element", limit: 50 }, { snapshot }).nodes;
      const entries = nodes.length
        ? app.result("node.get", { nodes: nodes.map(({ id }) => id) }, { snapshot }).nodes
        : [];
      return Object.fromEntries(entries.map(({ node, properties }) => [node.id, properties[0].value]));
    };
    const before = labels("latest");
    const node = fc.constantFrom(...Object.keys(before));
    const side = fc.constantFrom("before", "after");
    const step = fc.oneof(
      node.map((id) => remove(app, id)),
      fc.tuple(node, side).map(([id, position]) => insert(app, id, position, 'Text("new")')),
      fc.tuple(node, node, fc.oneof(side, fc.constant("inside"))).map(([id, anchor, position]) => ({
        kind: "move",
        node: id,
        old_text: app.textOf(id),
        anchor,
        position,
      })),
    );
    fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (operations) => {
        const { result, error } = app.propose(operations);
        fc.pre(!["group_unresolvable", "incompatible_target", "no_op"].includes(error?.reason));
        expect(error).toBeUndefined();
        const listed = new Set(result.id_map.map(({ old_id }) => old_id));
        const unchanged = Object.entries(before).filter(([id]) => !listed.has(id));
        const mapped = result.id_map
          .filter(({ new_id }) => new_id)
          .map(({ old_id, new_id }) => [new_id, before[old_id] ?? "new"]);
        expect(labels(result.candidate.snapshot)).toEqual(Object.fromEntries([...unchanged, ...mapped]));
        expect(app.result("change.inspect", { candidate: result.candidate.id }).risks).toEqual([]);
      }),
      { numRuns: 100 },
    );
  });
});

describe("an insert", () => {
  it("breaks no line for the `//` of an address", () => {
    const app = project(view("A() B()"));
    const image = 'Image(source: "https://example.org/a")';
    expectChange(app, "main.acore", "A() B()", `A() ${image} B()`, insert(app, at(0), "after", image));
  });

  it("adds a field to a group, unless the name is taken", () => {
    const app = project("page P {\n  state g {\n    a: Int = 1\n  }\n}");
    const add = (declaration) => declare(app, "create", "state:P.g.a", { position: "after", declaration });
    expect(refusal(app.propose([add("a: Int = 2")]))).toBe("ambiguous_owner/name_clash");
    const { operations } = app.edit(add("b: Int = 2"));
    expect(operations[0].created_node).toBe("state:P.g.b");
    expect(app.read()).toContain("    a: Int = 1\n    b: Int = 2\n  }");
  });
});

describe("a block comment after an element", () => {
  it.each([
    ["A() /* a */", "A() /* a */\nNew()"],
    ["A() /* a */ B() /* b */", "A() New() /* a */ B() /* b */"],
    ["A() /* a\nb */", "A() New() /* a\nb */"],
  ])("stays with it if it ends the line: %j", (from, to) => {
    const app = project(view(from));
    expectChange(app, "main.acore", from, to, insert(app, at(0), "after", "New()"));
  });
});

describe("an import used outside views and actions", () => {
  it.each([
    ["component", "Chip", "component Box() { slot a: [Chip][0..2] view {} }"],
    ["enum", "Tab", 'app A { route "/" => P { query tab: Tab } }'],
    ["model", "Old", 'store s(scope: "app") { state n: Int = 0 migration 1(old: Old) = { n: old.n } }'],
    ["function", "one", 'store s(scope: "app") { state n: Int = 0 migration 1() = { n: one() } }'],
  ])("cannot be removed: %s %s in %s", (what, symbol, user) => {
    const old_text = `use ${what} ${symbol} from "lib.acore"`;
    const app = project({
      "main.acore": `module m.ui\n${old_text}\npage P {}\n${user}`,
      "lib.acore":
        "module l.ui component Chip() {} enum Tab { a } model Old { n: Int } pure fn one(): Int = 1",
    });
    const removal = { kind: "import", op: "remove", path: "main.acore", symbol, old_text };
    expect(refusal(app.propose([removal]))).toBe("unsupported_operation/still_referenced");
  });
});

describe("repairs", () => {
  const mend = (app, new_text) => {
    const [{ node }] = app
      .result("project.overview")
      .diagnostics.filter(({ severity }) => severity === "error");
    const [{ option_id, fingerprint, region }] = app.options(node);
    const { path, start_line, end_line, old_text } = region;
    return {
      kind: "replace_region",
      path,
      start_line,
      end_line,
      old_text,
      new_text,
      option: { option_id, fingerprint },
    };
  };

  it.each([
    ['      Button(label: "Clear", on_press: clear)', '      Button(label: "Clear, on_press: clear)'],
    ['    View(class: "screen") {', '    View(class: "screen" {'],
    ["page Catalog {", "pag Catalog {"],
    ['  action clear() { search = "" }', '  action clear( { search = "" }'],
  ])("restore %j through the offered region", (good, bad) => {
    const app = shop();
    const validated = app.head();
    app.replace(CATALOG, good, bad);
    const { repair, candidate } = app.edit(mend(app, good));
    expect(repair).toMatchObject({ base_state: "syntax", base_errors: 1, result_state: "validated" });
    expect([
      app.head(),
      app
        .result("change.inspect", { candidate: candidate.id })
        .risks.filter(({ kind }) => kind === "unexpected_change"),
    ]).toEqual([validated, []]);
  });

  it("flag what a region adds, and refuse one that trades errors or has company", () => {
    const app = project(view('    Text("a"'));
    const { candidate } = succeeded(app.propose([mend(app, '    Text("a") Image(alt: "ad")')]));
    expect(app.result("change.inspect", { candidate: candidate.id }).risks).toMatchObject([{ node: at(1) }]);
    expect(refusal(app.propose([mend(app, "    Text(nope)")]))).toBe("compile_failed/repair_regression");
    expect(refusal(app.propose([mend(app, "A()"), mend(app, "B()")]))).toBe("invalid_arguments/region_alone");
  });

  it("may bring a hidden error to light, but not drop a broken declaration that is in use", () => {
    const app = project("page P {\n  state n: Int = = 1\n  view { Text(n) Text(n) Text(nope) }\n}");
    expect(refusal(app.propose([mend(app, "")]))).toBe("compile_failed/repair_regression");
    const { repair } = succeeded(app.propose([mend(app, "  state n: Int = 1")]));
    expect(repair).toMatchObject({ result_state: "resolved", result_errors: 1 });
  });

  it("take one error at a time, and nothing that leaves as many", () => {
    const app = project(
      'page P {\n  action go() {}\n  view { Button(label: "a", on_press: x) Button(on_press: y) }\n}',
    );
    expect(refusal(app.propose([relabel(at(0), "a", "b")]))).toBe("compile_failed/repair_regression");
    const { checks } = app.edit({
      kind: "set_reference",
      node: at(0),
      property: "on_press",
      old_value: "x",
      target: "action:P.go",
    });
    expect(checks.map(({ check, status }) => `${check} ${status}`)).toEqual([
      "compile failed",
      "repair passed",
    ]);
  });
});

describe("the extended edits", () => {
  const rename = (node, new_name) => ({
    kind: "rename",
    node,
    old_name: node.split(/[.:]/).at(-1),
    new_name,
  });

  it("are not offered, listed or accepted unless asked for", () => {
    const app = shop();
    expect(app.result("capabilities").manifest.edit_kinds).toHaveLength(7);
    expect(app.options("component:Banner").map(({ kind }) => kind)).toEqual(["declaration", "import"]);
    expect(refusal(app.propose([rename("component:Banner", "Masthead")]))).toBe(
      "unsupported_operation/edit_not_offered",
    );
    expect(
      app
        .extended()
        .options("component:Banner")
        .map(({ kind }) => kind),
    ).toContain("rename");
  });

  it("rename a component in every file, with its styles", () => {
    const app = shop().extended();
    const paths = ["components/banner.acore", CATALOG, "pages/checkout.acore"];
    const expected = paths.map((path) => app.read(path).replaceAll("Banner", "Masthead"));
    const { id_map, candidate } = app.edit(rename("component:Banner", "Masthead"));
    expect(paths.map(app.read)).toEqual(expected);
    expect(id_map).toContainEqual({ old_id: "element:Banner/view/0", new_id: "element:Masthead/view/0" });
    expect(app.result("change.inspect", { candidate: candidate.id }).risks).toEqual([]);
  });

  it("rename a component where a slot admits it", () => {
    const source = (name) =>
      `component ${name}() { view {} }\ncomponent Box() { slot a: [Text, ${name}][0..2] slot b: ${name}? view {} }`;
    const app = project(source("Chip")).extended();
    app.edit(rename("component:Chip", "Tag"));
    expect(app.read()).toContain(source("Tag"));
  });

  it("rename a state in a store's arguments", () => {
    const source = (name) => `page P { state ${name}: String = "" store s(key: ${name}) {} }`;
    const app = project(source("id")).extended();
    app.edit(rename("state:P.id", "slug"));
    expect(app.read()).toContain(source("slug"));
  });

  it("rename a state's uses and not its namesakes", () => {
    const source = (name) =>
      `page P {\n  state ${name}: String = "n" // n\n  derived d = [1].map(|n| n)\n  action a() { ${name} = $"{${name}}" }\n  view { Input(value: ${name}, n: 1) }\n}`;
    const app = project(source("n")).extended();
    expect(refusal(app.propose([rename("state:P.n", "d")]))).toBe("ambiguous_owner/name_clash");
    app.edit(rename("state:P.n", "name"));
    expect(app.read()).toContain(source("name"));
    expect(
      refusal(
        shop()
          .extended()
          .propose([rename("state:Checkout.bill.note", "memo")]),
      ),
    ).toBe("unsupported_operation/edit_not_offered");
  });

  it.each([
    ["A()", "A(z: 1)"],
    ["A(a: 1)", "A(a: 1, z: 1)"],
    ["A(\n  a: 1 // one\n)", "A(\n  a: 1, // one\n  z: 1\n)"],
    ["A(\n  a: 1,\n)", "A(\n  a: 1,\n  z: 1,\n)"],
  ])("add a property to %j, and remove it again", (from, to) => {
    const app = project(view(from)).extended();
    expectChange(app, "main.acore", from, to, {
      kind: "property",
      op: "add",
      node: at(0),
      property: "z",
      expression: "1",
    });
    expectChange(app, "main.acore", to, from, {
      kind: "property",
      op: "remove",
      node: at(0),
      property: "z",
      old_value: 1,
    });
  });

  it.each([
    ["    A {}", "    A {\n      B()\n    }"],
    ["    A()", "    A() {\n      B()\n    }"],
    ["    A { x => // none\n    }", "    A { x => // none\n      B()\n    }"],
  ])("insert into %j", (from, to) => {
    expectChange(project(view(from)).extended(), "main.acore", from, to, {
      kind: "insert_child",
      node: at(0),
      element: "B()",
    });
  });

  it("move an element with its children, but not into itself", () => {
    const from = "    A {\n      B()\n    }\n    C {}";
    const app = project(view(from)).extended();
    const move = (anchor) => ({
      kind: "move",
      node: at(0),
      old_text: app.textOf(at(0)),
      anchor,
      position: "inside",
    });
    expect(refusal(app.propose([move(at("0/0"))]))).toBe("invalid_arguments/incompatible_target");
    const { id_map } = expectChange(
      app,
      "main.acore",
      from,
      "    C {\n      A {\n        B()\n      }\n    }",
      move(at(1)),
    );
    expect(id_map).toContainEqual({ old_id: at("0/0"), new_id: at("0/0/0") });
  });
});

describe("any offered edit", () => {
  /** An operation that takes up an option, and the span of the file that it may touch. */
  function takeUp(app, node, option, { pick, text }) {
    const { kind, property, ops = [], option_id, fingerprint } = option;
    const choose = (list) => list[pick % list.length];
    const op = choose(ops);
    const { properties, body } = app.result("node.get", { nodes: [node.id], projection: "full" }).nodes[0];
    const old_value = properties.find(({ name }) => name === property)?.value;
    const old_text = option.text;
    const position =
      node.kind === "page" || node.kind === "component" ? "first" : choose(["before", "after"]);
    const fields = {
      set_property: () => ({
        node: node.id,
        property,
        old_value,
        new_value: { String: `${old_value}${text}.`, Bool: !old_value }[option.accepts] ?? old_value + 1,
      }),
      bind_property: () => ({ node: node.id, property, old_value, target: choose(option.states) }),
      set_reference: () => ({ node: node.id, property, old_value, target: choose(option.targets) }),
      list_element: () =>
        op === "remove"
          ? { op, node: node.id, old_text }
          : { op, anchor: node.id, position, old_text, element: `Text(${JSON.stringify(text)})` },
      declaration: () =>
        op === "create"
          ? { op, anchor: node.id, position, old_text, declaration: "state fresh: Int = 0" }
          : {
              op,
              node: node.id,
              old_text,
              declaration: op === "update" ? old_text.replace(/[:(]/, "$& ") : undefined,
            },
      property: () =>
        op === "add"
          ? { op, node: node.id, property: "key", expression: "1" }
          : { op, node: node.id, property, old_value },
      insert_child: () => ({ node: node.id, element: "View {}" }),
    }[kind]?.();
    const operation =
      fields &&
      JSON.parse(
        JSON.stringify({
          kind,
          ...fields,
          option: { option_id, fingerprint },
          expected_node_version: node.version,
        }),
      );
    return { operation, body };
  }

  it("changes only the lines of its node and compiles, or is refused whole", () => {
    const app = shop().extended();
    const { modules } = app.result("project.overview");
    const originals = Object.fromEntries(modules.map(({ path }) => [path, app.read(path)]));
    const { nodes } = app.result("node.find", { query: "", limit: 50 });
    const offered = nodes.flatMap((node) => app.options(node.id).map((option) => ({ node, option })));
    const outcomes = [];
    const choices = fc.record({ pick: fc.nat(99), text: fc.string({ unit: "grapheme", maxLength: 8 }) });
    fc.assert(
      fc.property(fc.constantFrom(...offered), choices, ({ node, option }, choice) => {
        writeFiles(app.root, originals);
        const { operation, body } = takeUp(app, node, option, choice);
        fc.pre(operation !== undefined && !(operation.op === "add" && body.text.startsWith("List")));
        const response = app.propose([operation]);
        outcomes.push(refusal(response) ?? "applied");
        if (response.error) {
          expect([response.error.code, app.read(node.path)]).toEqual([
            "compile_failed",
            originals[node.path],
          ]);
          return;
        }
        succeeded(app.apply(response.result.candidate));
        const [before, after] = [originals[node.path].split("\n"), app.read(node.path).split("\n")];
        // An insertion stays clear of a comment above its anchor, and of the braces of its anchor's group.
        const margin = operation.anchor ? 2 : 0;
        const [above, below] = [
          Math.max(0, body.start_line - 1 - margin),
          before.length - body.end_line - margin,
        ];
        expect(after.slice(0, above)).toEqual(before.slice(0, above));
        expect(after.toReversed().slice(0, Math.max(0, below))).toEqual(
          before.toReversed().slice(0, Math.max(0, below)),
        );
        expect(app.result("check.run", { checks: ["compile"] }).ok).toBe(true);
      }),
      { numRuns: 80 },
    );
    expect(outcomes.filter((outcome) => outcome === "applied").length).toBeGreaterThan(60);
  });
});
