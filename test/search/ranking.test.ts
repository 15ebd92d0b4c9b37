import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { termsOf } from "../../src/search/analyze.js";
import { confidenceOf } from "../../src/search/confidence.js";
import { IntList } from "../../src/search/int-list.js";
import { candidates } from "../../src/search/pipeline.js";
import { isCommon, usageOf } from "../../src/search/rarity.js";
import { matchedFields } from "../../src/search/text-index.js";
import { Vocabulary } from "../../src/search/vocabulary.js";
import { WORD_TABLE } from "../../src/search/word-table.js";
import { CASES } from "../support/sandbox.js";
import { document, filler, indexOf, LIBRARY } from "./support.js";

const FITTING = [
  ["a stem", "merging pdfs", "pdf-editor"],
  ["the plural of initials", "PDFs", "pdf-editor"],
  ["a tag", "frontend", "form-validation"],
  ["a word of the body", "qpdf", "pdf-editor"],
  ["camelCase", "validateForm", "form-validation"],
  ["snake_case", "slow_queries", "postgres-tuning"],
  ["a short form", "k8s", "kubernetes-deploy"],
  ["initials", "review my PR", "review-pull-request"],
  ["British spelling", "optimise queries", "postgres-tuning"],
  ["a compound", "websocket", "web-socket-client"],
  ["swapped letters", "kuberentes", "kubernetes-deploy"],
  ["swapped first letters", "ukbernetes", "kubernetes-deploy"],
  ["several typos", "vlaidate froms with zod", "form-validation"],
  ["the start of a word", "kubern", "kubernetes-deploy"],
  ["C++", "c++", "cpp-modernizer"],
  ["C#", "C#", "csharp-style"],
  ["Chinese", "工作报告", "周报助手"],
  ["one Chinese character", "茶", "周报助手"],
  ["Japanese", "議事録を作りたい", "gijiroku"],
  ["half-width katakana", "ﾃﾝﾌﾟﾚｰﾄ", "gijiroku"],
  ["full-width letters", "ＰＤＦ", "pdf-editor"],
  ["missing accents", "cafe strasse", "café-menu"],
  ["Chinese for an English skill", "把服务部署到集群", "kubernetes-deploy"],
  ["German for an English skill", "Die Abfragen sind zu langsam", "postgres-tuning"],
  [
    "a long, messy prompt",
    `ok so, sorry!! ${"2024-01-01 12:00:01 tick 0x7f3a\n".repeat(400)} anyway can you speed up these slow postgres queries`,
    "postgres-tuning",
  ],
];

const UNFITTING = [
  "",
  "???",
  "the",
  "thanks, that was it",
  "how tall is a giraffe?",
  "do the same to the next file",
  "zzzzqq",
];

describe.each([0, 40, 2000])("among %i other documents", (others) => {
  test("each kind of query finds its skill first", () => {
    const { names } = indexOf([...filler(others), ...LIBRARY]);
    for (const [kind, query, name] of FITTING) expect.soft(names(query)[0], kind).toBe(name);
  });

  test("nothing fits small talk", () => {
    const { names } = indexOf([...filler(others), ...LIBRARY]);
    for (const query of UNFITTING) expect.soft(names(query), query).toEqual([]);
  });

  test("a clear match is confident and a passing one is not", () => {
    const { index, matches } = indexOf([...filler(others), ...LIBRARY]);
    expect(matches("deploy this service to our kubernetes cluster")[0].confidence).toBeGreaterThan(0.8);
    const passing = index.read("leave the window open tonight");
    const [best] = candidates(passing, {});
    expect(confidenceOf(passing, best)).toBeLessThan(0.2);
  });
});

test("a library of one skill, or of none, behaves", () => {
  const { names } = indexOf([LIBRARY[0]]);
  expect(names("please merge these two pdf files")).toEqual(["pdf-editor"]);
  expect(names("deploy to kubernetes")).toEqual([]);
  expect(indexOf([]).names("pdf")).toEqual([]);
});

test("a word that every document has still finds them all, in document order", () => {
  const documents = filler(300);
  expect(indexOf(documents).names("workflow")).toEqual(documents.map(({ name }) => name));
});

test("the name counts more than the description, and that more than the body", () => {
  const { names } = indexOf([
    document("c", "Other matters.", { body: "terraform ".repeat(2) }),
    document("b", "Uses terraform."),
    document("terraform-plans", "Other matters."),
  ]);
  expect(names("terraform")).toEqual(["terraform-plans", "b", "c"]);
});

test("a phrase beats the same words apart", () => {
  const { names } = indexOf([
    document("a", "Memory of a garden hose leak."),
    document("b", "Memory leak of a garden hose."),
  ]);
  expect(names("memory leak")).toEqual(["b", "a"]);
});

test("an exact name comes first, however others repeat its words", () => {
  const { tools } = JSON.parse(readFileSync(join(CASES, "tool-exact-name", "tools.json"), "utf8"));
  const { names, matches } = indexOf(
    tools.map(({ name, description }) => document(name, description, { kind: "tool", aliases: ["post"] })),
  );
  for (const query of ["find_parcel", "find parcel", " FindParcel ", "post/find_parcel"]) {
    expect(names(query)[0]).toBe("find_parcel");
    expect(matches(query)[0].confidence).toBe(1);
  }
});

test("of names that differ in punctuation, the one written that way is first", () => {
  const { names } = indexOf([document("pdf-tool"), document("pdf_tool")]);
  expect(names("pdf_tool")).toEqual(["pdf_tool", "pdf-tool"]);
});

test("any name finds its document, even one of stop words or symbols", () => {
  const name = fc.oneof(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.constantFrom("do-it", "🎉", "a\0b", "a\0c", "\ud800"),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1, maxLength: 5 }), (all) => {
      const { names } = indexOf(all.map((each) => document(each)));
      for (const each of all) expect(names(each)).toContain(each);
    }),
    { numRuns: 50 },
  );
});

test("what `accept` refuses is left out, an exact name too", () => {
  const { names } = indexOf([document("pdf"), document("pdf-editor")]);
  expect(names("pdf", { accept: (doc) => doc !== 0 })).toEqual(["pdf-editor"]);
});

test("the evidence adds up to the score", () => {
  const [{ score, evidence }] = indexOf(LIBRARY).matches("validate forms with zod shcemas");
  const points = [...evidence.words, ...evidence.phrases].reduce((sum, part) => sum + part.points, 0);
  expect(points * (1 + 0.25 * evidence.nameShare ** 2)).toBeCloseTo(score, 4);
  expect(evidence.words).toContainEqual(
    expect.objectContaining({ word: "schemas", typed: "shcemas", field: "summary" }),
  );
});

test("matched fields are sorted, and count corrected words", () => {
  const tool = document("playwright", "Drives a browser.", { aliases: ["browser"], category: "mcp-server" });
  expect(matchedFields("playwright browsers", tool)).toEqual(["aliases", "description", "name"]);
  const [{ evidence }] = indexOf([tool]).matches("playwirght");
  expect(matchedFields("playwirght", tool, evidence)).toEqual(["name"]);
});

test("the quick reader of documents gives the same terms as the reader of queries", () => {
  const vocabulary = new Vocabulary();
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom("C++", "## ", "naïve", "部署", "getURL", "。", "ＡＢ", " "),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = pieces.join("");
      const found = new IntList();
      vocabulary.read(text, found);
      expect(Array.from(found.values(), (number) => vocabulary.terms[number])).toEqual(termsOf(text));
    }),
    { numRuns: 500 },
  );
});

test("every word of the table is found in it, and no other", () => {
  const listed = WORD_TABLE.trim()
    .split(/\s+/)
    .map((entry) => entry.split(":")[0]);
  expect(listed.filter((term) => !isCommon(term))).toEqual([]);
  expect(["", "zzzzzz", "aaaq", "部署"].filter(isCommon)).toEqual([]);
  expect(usageOf("pdf").topicality).toBeGreaterThan(usageOf("line").topicality);
});

describe("wording", () => {
  const first = (documents, query) => {
    // In both orders, since of two equals the earlier wins.
    const winners = [documents, documents.toReversed()].map((each) => indexOf(each).names(query)[0]);
    return winners[0] === winners[1] ? winners[0] : "a tie";
  };

  test("the description that says it in the same words wins, stop words included", () => {
    const documents = [
      document("export", "Converts Markdown to a spreadsheet."),
      document("import", "Converts a spreadsheet to Markdown."),
    ];
    expect(first(documents, "turn this spreadsheet to markdown")).toBe("import");
    expect(first(documents, "markdown to a spreadsheet, please")).toBe("export");
  });

  test("a whole clause beats the same words in several", () => {
    const documents = [
      document("whole", "Pottery: 'kiln for glaze', 'wheel with clay'."),
      document("split", "Pottery: 'kiln for clay', 'wheel with glaze'."),
    ];
    expect(first(documents, "glaze cracked, pottery came out of my kiln")).toBe("whole");
  });

  test("a word earns something for its relative", () => {
    const documents = [document("one", "Release verification."), document("two", "Release announcements.")];
    expect(first(documents, "verify release")).toBe("one");
    expect(indexOf(documents).matches("verify release")[0].evidence.words).toContainEqual(
      expect.objectContaining({ word: "verify", relative: true }),
    );
  });

  test("a relative that comes first does not silence a keyword search", () => {
    const { names } = indexOf([
      document("pdf", "Extract text from PDF files and verify signatures"),
      document("ver", "Verification of builds", { body: "You verify things" }),
    ]);
    expect(names("verify").sort()).toEqual(["pdf", "ver"]);
  });

  test("a word that is typed alone keeps its weight, wherever a camelCase name holds it", () => {
    const { names } = indexOf([
      document("forge", "Work with GitHub issues"),
      document("usb", "Configure a USB hub"),
    ]);
    for (const query of ["hub GitHub", "GitHub hub"]) expect(names(query).sort()).toEqual(["forge", "usb"]);
  });

  test("two stop words alone earn nothing", () => {
    const { matches } = indexOf([document("kiln-log", "Keeps track of the kiln.")]);
    expect(matches("heat of the old kiln")[0].evidence.phrases).toEqual([]);
  });

  test("a camelCase name that the library knows counts about as one word", () => {
    const { matches } = indexOf([document("forge", "Works with GitHub."), ...filler(20)]);
    const points = Object.fromEntries(matches("use GitHub")[0].evidence.words.map((w) => [w.word, w.points]));
    expect(points.git + points.hub).toBeLessThan(points.github);
    expect(matches("use GitHub")[0].evidence.phrases).toEqual([]);
  });
});
