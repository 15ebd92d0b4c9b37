import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openDatabase } from "../../src/disk/sqlite.js";
import { TextIndex } from "../../src/search/text-index.js";
import { tempFolder } from "../support/sandbox.js";
import { document, emptyIndex, filler } from "./support.js";

const WORDS = ["pdf", "kubernetes", "invoice", "react", "audio", "terraform"];
const count = (db, table) => db.prepare(`SELECT count(*) AS count FROM ${table}`).get().count;

test("any series of changes ranks exactly as a fresh index of the result", () => {
  const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 4 }).map((words) => words.join(" "));
  const change = fc.record({
    remove: fc.array(fc.nat(40)),
    add: fc.array(fc.tuple(text, text, text), { maxLength: 12 }),
  });
  fc.assert(
    fc.property(fc.array(change, { maxLength: 10 }), (changes) => {
      const { index } = emptyIndex();
      const live = new Map();
      let next = 0;
      for (const { remove, add } of changes) {
        const added = add.map(([name, description, body]) => [next++, document(name, description, { body })]);
        index.update({ remove, add: added });
        for (const [doc, each] of added) live.set(doc, each);
        for (const doc of remove) live.delete(doc);
      }
      const fresh = emptyIndex().index;
      fresh.update({ remove: [], add: live });
      for (const query of [...WORDS, "react pdf invoice", "kuberentes"]) {
        expect([...index.rank(query)]).toEqual([...fresh.rank(query)]);
      }
    }),
    { numRuns: 60 },
  );
});

test("a small change leaves the large segment alone, and segments stay few", () => {
  const { db, index } = emptyIndex();
  index.update({ remove: [], add: filler(1000).entries() });
  const large = () => db.prepare("SELECT rowid, term FROM text_postings WHERE segment = 1").all();
  const before = large();
  for (let doc = 1000; doc < 1100; doc++) {
    index.update({ remove: [doc - 1000], add: [[doc, document(`new-${doc}`, "Edits PDFs.")]] });
    expect(count(db, "text_segments")).toBeLessThanOrEqual(5);
  }
  expect(large()).toEqual(before);
  expect([...index.rank("pdf")]).toHaveLength(100);
});

test("removing everything leaves no text behind", () => {
  const { db, index } = emptyIndex();
  index.update({ remove: [], add: filler(10).entries() });
  index.update({ remove: [...Array(10).keys()], add: [] });
  for (const table of ["text_postings", "text_spellings", "text_documents"]) expect(count(db, table)).toBe(0);
});

test("a reader sees another connection's commit, and never a rollback", () => {
  const path = join(tempFolder(), "index.sqlite");
  const { db, index } = emptyIndex(path);
  const other = openDatabase(path);
  const reader = new TextIndex(other);
  const found = () => [...reader.rank("pdf")].map(({ doc }) => doc);
  const version = reader.version();
  index.update({ remove: [], add: [[1, document("pdf")]] });
  expect(found()).toEqual([1]);
  expect(reader.version()).not.toBe(version);

  db.exec("BEGIN");
  index.update({ remove: [1], add: [[2, document("pdf")]] });
  db.exec("ROLLBACK");
  expect(found()).toEqual([1]);
  expect([...index.rank("pdf")].map(({ doc }) => doc)).toEqual([1]);
  other.close();
});

test("huge and hostile fields are indexed up to their limits", () => {
  const { index } = emptyIndex();
  const body = `terraform ${"aB".repeat(200_000)} ${"```\n".repeat(50_000)} kubernetes`;
  index.update({ remove: [], add: [[1, document("x".repeat(100_000), "语".repeat(100_000), { body })]] });
  expect([...index.rank("terraform")]).toHaveLength(1);
  expect([...index.rank("kubernetes")]).toHaveLength(0);
  expect([...index.rank("qz ".repeat(500_000))]).toHaveLength(0);
});

test("document numbers must rise, and stay within what a posting holds", () => {
  const { index } = emptyIndex();
  index.update({ remove: [], add: [[5, document("a")]] });
  expect(() => index.update({ remove: [], add: [[5, document("b")]] })).toThrow(RangeError);
  expect(() => index.update({ remove: [], add: [[2 ** 24, document("b")]] })).toThrow(
    expect.objectContaining({ code: "INDEX_FULL" }),
  );
});
