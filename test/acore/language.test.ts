import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CATALOG, compile, SHOP } from "./support.js";

const page = (members, rest = "") => `module t.ui\npage P {\n${members}\n}\n${rest}`;
const errorsOf = (source, files = {}) =>
  compile({ "main.acore": source, ...files }).errors.map(({ code }) => code);

const EVERY_CONSTRUCT = `profile frontend 1
module library.ui
use auth Auth from "axiom"
use theme Paper from "paper" export "light" appearance "system"
use component Badge from "kit" export "Badge"
/// A book. /* not nested */
model Book { id: String; title: String, tags: List<List<String>>= [] note: String? }
enum Shelf { top, bottom }
pure fn twice(n: Int): Int = n * 2
fn half(n: Int): Int { return n ~/ 2 }
theme { color.ink: "#111" spacing.wide: 24 }
store prefs(scope: "app", persist: true, key: "p", version: 2) {
  state dark: Bool = false
  migration 1(old: Book) = { dark: false }
}
app Library {
  route Home "/" => Desk { layout Desk; guard session.status == "in"
    denied "/" }
  route Read "/read/:id" => Desk { path id: String query page: Int = 1 }
  not_found Desk
  signed_out "/"
}
component Frame2(title: String = "x", on_close: Action) {
  slot body: [Text, View][1..2]
  slot extra: Element
  event picked
  view { Slot(name: "body") Button(label: title, on_press: on_close) }
}
page Desk {
  state query: String = ""; state form: Book = { id: "1", "title": "é 😀" }
  sensitive state pin: String = ""
  state books: List<Book> = []
  derived hits = books.filter(|b| b.title.lower() == query).map((b) -> b.id)
  computed size: Int = if (hits.length > 1) -1 else twice(2) ** 2
  mutation enter = Auth.signIn(pin: pin) options(debounce: 250ms) optimistic(x: 1)
  stream feed = Auth.feed() when query != "" && !(size > 2 || size <= 0)
  session_actions(sign_in: [enter])
  form_model editor(values: form, submit: enter, validation: FormValidation.contract) {
    field title(parse: raw.trim(), timing: "blur")
    server "taken"(field: .title, message: server_error.message)
  }
  effect track when [query] initial false { feed.run() cleanup { feed.cancel() } }
  lifecycle start { update stores.prefs.dark = true; store prefs.reset() }
  action back() { back() }
  action save() {
    guard query.length > 0 else return
    let sent = await enter.run() on_error problem { query = problem.message }
    form.title = sent?.title ?? $"{query} {{kept}} {to_string(size)} {books[0]!!.id}"
    form = { form with title: size is Int ? "a" : "b" }
    form editor.append.tags(item: [])
    if size == 1 { go Read(id: "1") }
    else if action_status.back.pending { session sign_in() } else { navigate("/read/7?x=1") }
    invoke("field", focus, value: 0.5)
  }
  view {
    Input(id: "field", value: editor.fields.title.raw,) Input(value: pin) Badge(any: 1)
    Frame2(on_close: back) { Slot(name: "body") { Text(size, color: color.ink) } }
    List(items: books, key: book.id, span_count: responsive(compact: 1, regular: 2, wide: 3)) {
      book => Text(book.title)
    }
  }
}
styles Frame2 { #a > .b-c:not(.d) { content: "}"; background: url(http://x/y.png) /* } */ } }
styles { .e { background: url("photo (1).png") } }
`;

describe("parsing", () => {
  it("reads every construct without a diagnostic", () => {
    const graph = compile({ "main.acore": EVERY_CONSTRUCT });
    expect(graph.findings.map(({ message }) => message)).toEqual([]);
  });

  it.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["a byte-order mark", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["tabs and trailing spaces", (text) => text.replaceAll("  ", "\t").replaceAll("\n", " \n")],
  ])("gives the same nodes for a file saved with %s", (_name, save) => {
    const outline = (text) => {
      const graph = compile({ "main.acore": text });
      return [
        graph.findings.length,
        graph.nodes.map(({ id, file, start }) => [id, file.source.lineOf(start)]),
      ];
    };
    expect(outline(save(EVERY_CONSTRUCT))).toEqual(outline(EVERY_CONSTRUCT));
  });

  it.each([
    ['  state a: Int =\n  view { Text("x") }', 3],
    ['  view {\n    Text("x"\n    Text("y")\n  }', 4],
    ['  view {\n    Text("x)\n    Text("y")\n  }', 4],
    ["  view {\n    Text(“x”)\n  }", 4],
    ['  view {\n    View {\n      Text("x")\n  }', 5],
    ['  view {\n    View {\n      Text("x")\n    Text("y")\n    Text("z")\n  }', 5],
    ['  view {\n    View { Text("x")\n    Text("y")\n  }', 4],
    ['  action a() {\n    b = = 1\n  }\n  view { Text("x") }', 4],
    ['  stat a: Int = 1\n  view { Text("x") }', 3],
  ])("blames one line for %j and still reads the rest", (members, line) => {
    const graph = compile({
      "main.acore": page(`${members}\n  state last: Int = 1`, "page Q { view { Text(1) } }"),
    });
    expect(graph.errors.map(({ code, file, start }) => [code, file.source.lineOf(start)])).toEqual([
      ["AUI401", line],
    ]);
    expect(graph.nodes.map(({ id }) => id)).toEqual(
      expect.arrayContaining(["state:P.last", "element:Q/view/0"]),
    );
  });

  it("blames a page's last line for its missing brace, not the styles after it", () => {
    const { errors } = compile({ "main.acore": "module t.ui\npage P {\n  view {}\nstyles {\n}" });
    expect(errors.map(({ file, start }) => file.source.lineOf(start))).toEqual([3]);
  });

  it("reports an error inside a block whose head is broken too", () => {
    const { errors } = compile({
      "main.acore": page('view {\n View(class: "a" {\n  if a(, {\n Text(\n }\n }\n}'),
    });
    expect(errors.map(({ file, start }) => file.source.lineOf(start))).toEqual([4, 5, 6]);
  });

  it("counts columns in Unicode scalars", () => {
    const [{ file, start }] = compile({ "main.acore": page('view { Text("😀😀") Text(nope) }') }).errors;
    expect(file.source.position(start)).toEqual({ line: 3, column: 24 });
  });

  it.each(["(", "[", "-", "View { ", "|a| ", "a ? ", "f("])(
    "refuses deep nesting of %j as a limit",
    (opener) => {
      const deep = opener === "View { " ? opener.repeat(5000) : `Text(${opener.repeat(5000)})`;
      expect(() => errorsOf(page(`view { ${deep} }`))).toThrow(/Nesting is over the limit/);
    },
  );

  it("takes long flat runs", () => {
    const branches = "if a > 1 { Text(a) } else ".repeat(3000);
    expect(
      errorsOf(page(`state a: Int = ${"1 + ".repeat(20_000)}1\nview { ${branches}{ Text(a) } }`)),
    ).toEqual([]);
  });

  it("survives any damage to a file, and keeps spans inside it", () => {
    const sources = [EVERY_CONSTRUCT, readFileSync(join(SHOP, CATALOG), "utf8")];
    const piece = fc.oneof(
      fc.constantFrom(...'{ } ( ) " $" /* // \n | \\ if else state page => , :'.split(" ")),
      fc.string({ unit: "binary" }),
    );
    const damage = fc.array(fc.tuple(fc.nat(3000), fc.nat(40), piece), { maxLength: 8 });
    fc.assert(
      fc.property(fc.constantFrom(...sources, ""), damage, (source, cuts) => {
        const text = cuts.reduce(
          (old, [at, length, added]) => old.slice(0, at) + added + old.slice(at + length),
          source,
        );
        const graph = compile({ "main.acore": text });
        const isInside = ({ start, end, file }) =>
          start >= 0 && start <= end && end <= file.source.text.length;
        expect([...graph.nodes, ...graph.findings].every(isInside)).toBe(true);
        expect(new Set(graph.nodes.map(({ id }) => id)).size).toBe(graph.nodes.length);
      }),
      { numRuns: 500 },
    );
  });
});

describe("routes", () => {
  it("prefer a fixed segment to a parameter", () => {
    const rest = 'page One {} page New {} app A { route "/t/:id" => One route "/t/new" => New }';
    const graph = compile({
      "main.acore": page('action a() { navigate("/t/new") navigate("/t/7#top") }', rest),
    });
    expect(graph.uses("action:P.a", "outgoing").map(({ to }) => to)).toEqual(["page:New", "page:One"]);
  });
});

describe("checks", () => {
  const card =
    "component Card(title: String) { event tap(n: Int) slot s: [Text][1..1] view { Text(title) } }";

  it.each([
    ["unknown_name", "view { Text(nope) }"],
    ["unknown_name", "action a() { nope() }"],
    ["unknown_name", "query q = Nope.list()"],
    ["unknown_field", "state g { a: Int = 1 } view { Text(g.b) }"],
    ["unknown_field", "model M { a: Int } state m: M = { a: 1 } view { Text(m.b) }"],
    ["duplicate_name", "state a: Int = 1 action a() {}"],
    ["duplicate_property", 'view { Text("a", value: "b") }'],
    ["type_mismatch", 'state a: Int = "1"'],
    ["type_mismatch", "state a: List<String> = [1]"],
    ["type_mismatch", "state a: Bool = true action b() { a = 1 }"],
    ["type_mismatch", 'view { Button(disabled: "yes") }'],
    ["type_mismatch", "view { Card(title: 1) }"],
    ["integer_range", "state a: Int = 9007199254740992"],
    ["read_only", "derived d = 1 action a() { d = 2 }"],
    ["derived_cycle", "derived a = b derived b = a"],
    ["effect_loop", "state a: Int = 0 action up() { a = a + 1 } effect e when [a] { up() }"],
    ["cleanup_effect", "state a: Int = 0 lifecycle l { cleanup { a = 1 } }"],
    ["impure", "state a: Int = 0 pure fn f(): Int = a"],
    ["impure", "pure fn f(): Int = g() pure fn g(): Int = f()"],
    ["unknown_handler", "view { Button(on_press: nope) }"],
    ["AUI424", "action a(n: Int) {} view { Button(on_press: a) }"],
    ["AUI424", 'action a(s: String) {} view { Card(title: "x", on_tap: a) }'],
    ["AUI255", "state n: Int = 0 view { Input(value: n) }"],
    ["AUI247", "view { ScrollView { View { List(items: []) } } }"],
    ["AUI086", "state g { a: Int = 1 } action a() writes g { a } {}"],
    ["missing_prop", "view { Card() }"],
    ["unknown_prop", 'view { Card(title: "x", nope: 1) }'],
    ["slot_count", 'view { Card(title: "x") { Slot(name: "s") {} } }'],
    ["unknown_event", "action a() { emit nope(1) }"],
    ["sensitive_state", 'sensitive state s: String = "" view { Text(s) }'],
    ["responsive_arguments", "view { List(span_count: responsive(compact: 1)) }"],
    ["path_escape", 'view { Image(source: asset("../x.png")) }'],
  ])("proves %s in %s", (code, members) => {
    expect(errorsOf(page(members, card))).toEqual([code]);
  });

  it.each([
    ["unknown_page", 'app A { route "/" => Nope }'],
    ["duplicate_route", 'app A { route "/" => P route "/" => P }'],
    ["AUI450", 'app A { route "/" => P { guard true } }'],
    ["AUI082", "use extension a b"],
    ["AUI010", 'use contract C from "c"'],
    ["missing_file", 'use component X from "nope.acore"'],
    ["missing_symbol", 'use component X from "other.acore"'],
    ["duplicate_name", 'use model M from "other.acore"\npage Other {}'],
  ])("proves %s in %s", (code, items) => {
    expect(errorsOf(page("", items), { "other.acore": "module o.ui model M {} page Other {}" })).toEqual([
      code,
    ]);
  });

  it.each([
    'view { Input(value: "fixed", disabled: "when empty") }',
    'sensitive state pin: String = "" view { Badge(secret: pin) }',
    "state sale: Bool = true view { Badge(on_sale: true) Badge(on_sale: sale) }",
    "action pick(n: Int) {} view { Badge(on_tap: pick) }",
  ])("holds a package's component to no rule of the built-in elements: %s", (members) => {
    const uses = ["Input", "Badge"].map((name) => `use component ${name} from "kit" export "${name}"`);
    expect(errorsOf(page(members, uses.join("\n")))).toEqual([]);
  });

  it.each([
    "view { Hologram(depth: 3) Text(1, glow: true) }",
    "action a(row: ContractRow) {}",
    "derived a = unpublished_conversion(1)",
    'action a() { navigate("/elsewhere") }',
  ])("only warns about what it cannot prove: %s", (members) => {
    const graph = compile({ "main.acore": page(members) });
    expect([graph.state, graph.findings.length]).toEqual(["validated", 1]);
  });
});
