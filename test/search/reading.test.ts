import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDescription, readRefusals } from "../../src/search/negation.js";
import { sectionsOf } from "../../src/search/sections.js";
import { withoutTraceback } from "../../src/search/tracebacks.js";
import { document, filler, indexOf } from "./support.js";

describe("a query that refuses something", () => {
  const frameworks = () =>
    indexOf([
      document("jest-tests", "Writes unit tests with Jest."),
      document("mocha-tests", "Writes unit tests with Mocha."),
      document("vitest-tests", "Writes unit tests with Vitest."),
    ]);

  test.each([
    "write unit tests without jest",
    "write unit tests without using Jest",
    "write unit tests, but do not use jest",
    "Don’t use Jest. Write unit tests",
    "unit tests instead of jest",
    "write unit tests (not with Jest)",
    "write unit tests, no jest",
  ])("%j puts it last", (query) => {
    expect(frameworks().names(query).indexOf("jest-tests")).toBe(2);
  });

  test("may list several things, and the evidence shows each", () => {
    const [first, second] = frameworks().matches("unit tests without jest or mocha");
    expect(first.doc).toBe(2);
    expect(second.evidence.ruledOut).toEqual([
      { word: expect.stringMatching(/jest|mocha/), points: expect.any(Number) },
    ]);
  });

  test.each([
    "my jest tests do not pass",
    "migrate the table without losing data",
    "fetch every page, not just the first",
    "I have no tests",
    "instead of jest",
  ])("%j refuses nothing", (query) => {
    expect(readRefusals(query)).toEqual({ wanted: query, ruledOut: "" });
  });

  test("a word that it also asks for is still searched", () => {
    expect(frameworks().names("jest unit tests without jest globals")[0]).toBe("jest-tests");
  });
});

describe("a description that rules something out", () => {
  test.each([
    "Builds decks. Do not use for spreadsheet formulas.",
    "Builds decks. DO NOT USE FOR: spreadsheet formulas USE FOR: talks",
    "Builds decks; not for spreadsheet formulas.",
    "Builds decks, NOT the spreadsheet formulas behind them.",
    "Skip when the task is spreadsheet formulas (e.g. SUM). Builds decks for talks.",
    "Builds decks. For spreadsheet formulas, see workbook-editor.",
    "Builds decks. It doesn't cover spreadsheet formulas.",
  ])("%j is found by the rest alone", (description) => {
    const { names } = indexOf([
      document("slides", description),
      document("workbook", "Edits a spreadsheet."),
    ]);
    expect(names("spreadsheet formulas")).toEqual(["workbook"]);
    expect(names("build decks")).toEqual(["slides"]);
  });

  test("ranks behind one that does not", () => {
    const { names } = indexOf([
      document("a", "Converts documents. Not for scanned pages."),
      document("b", "Converts documents."),
    ]);
    expect(names("convert a scanned document")).toEqual(["b", "a"]);
  });

  test.each([
    "Use when the page does not load or returns 404 Not Found.",
    "Trigger even when the user does not say kiln.",
    "Explains NOT IN with nulls.",
    "For any PDF task, use this skill.",
  ])("%j rules out nothing", (description) => {
    expect(readDescription(description).ruledOut.trim()).toBe("");
  });
});

describe("a traceback", () => {
  const TRACEBACKS = {
    Python: `Traceback (most recent call last):\n  File "shop/theme.py", line 41, in apply_theme\n    return self.brand_colors[theme]\n           ^^^^\nAttributeError: 'ThemeFactory' object has no attribute 'brand_colors'`,
    "Python, on one line": `File "shop/theme.py", line 41, in apply_theme KeyError: 'dark'`,
    Node: "TypeError: x is undefined\r\n    at ThemeFactory.applyTheme (src/theme.ts:41:12)\r\n    at async /srv/brand/colors.js:10:3",
    Java: "java.lang.NullPointerException: null\n\tat com.brand.ThemeFactory.apply(ThemeFactory.java:41)\n\tat com.brand.Colors.of(Native Method)",
    ".NET":
      "System.InvalidOperationException: empty\n   at Brand.ThemeFactory.Apply(String colors) in C:\\src\\Theme.cs:line 41",
    Go: "panic: nil map\n\ngoroutine 1 [running]:\nmain.applyTheme(0x0)\n\t/src/brand/colors.go:41 +0x1d",
    Rust: "thread 'main' panicked\n   3: brand::apply_theme\n             at ./src/colors.rs:41:5",
    Ruby: "app/theme.rb:41:in `brand_colors': nil (NoMethodError)\n\tfrom app/theme.rb:9:in `apply'",
    Elixir: "** (KeyError) key not found\n    (shop 0.1.0) lib/theme.ex:41: Brand.colors/1",
    PHP: "Fatal error: Uncaught Exception\n#0 /srv/theme.php(41): Brand->colors()",
  };

  test.each(Object.entries(TRACEBACKS))("of %s loses its names and keeps what was asked", (_, traceback) => {
    const read = withoutTraceback(`Fix this in useQuery:\n${traceback}\nIt began today.`);
    expect(read).not.toMatch(/theme|brand|colors/i);
    expect(read).toMatch(/^Fix this in useQuery:.*(?:Error|Exception|panic).*It began today\.$/s);
  });

  test("does not drive a search", () => {
    const { names } = indexOf([
      document("theme-factory", "Applies a theme of brand colors."),
      document("debugging", "Reads a traceback and finds the error."),
    ]);
    expect(names(TRACEBACKS.Python)).toEqual(["debugging"]);
  });

  test.each(["Meet at noon (room 4) about applyTheme", "see src/theme.ts:41, TypeError in applyTheme"])(
    "%j is none",
    (text) => {
      expect(withoutTraceback(text)).toBe(text);
    },
  );
});

test("a symptom finds the skill that names its subject", () => {
  const { names } = indexOf([
    ...filler(12),
    document("profiler", "Finds bottlenecks and fixes performance."),
  ]);
  expect(names("why is this slow")).toEqual(["profiler"]);
});

test("a brief question finds the one body that has its word", () => {
  const { names } = indexOf([
    ...filler(12),
    document("retries", "Steadies a suite.", { body: "Rerun a flaky test." }),
  ]);
  expect(names("why is this flaky")).toEqual(["retries"]);
});

test("words under 'When to use' count more than a heading, prose or code", () => {
  const bodies = {
    code: "## Steps taken\n```\n# kiln\n```",
    prose: "## When not to use\nkiln steps",
    heading: "## kiln\nsteps taken",
    use: "## When to use\nkiln steps",
  };
  const { names } = indexOf(
    Object.entries(bodies).map(([name, body]) =>
      document(name, "", { body: `${body}\n${"word ".repeat(4)}` }),
    ),
  );
  // The comment in code is no heading.
  expect(names("kiln")).toEqual(["use", "heading", "prose", "code"]);
});

test("the sections of any body hold all its words", () => {
  const piece = fc.constantFrom("```", "\n", "# ", "## When to use", " word ");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const body = pieces.join("");
      const parts = sectionsOf(body).map(({ start, end }) => body.slice(start, end));
      expect(parts.join("").replace(/[`\s]/g, "")).toBe(body.replace(/[`\s]/g, ""));
    }),
  );
});
