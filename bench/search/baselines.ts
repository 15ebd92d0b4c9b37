// The engines that capfind is compared with, each at the best settings found for it. Both drop stop words
// from the query and match any of the rest.

import { rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import MiniSearch from "minisearch";
import { stem } from "porter2";
import { unique } from "../../src/collections.js";
import { openDatabase } from "../../src/disk/sqlite.js";
import { DEPTH } from "../../src/finder/scoring.js";
import { STOP_WORDS } from "../../src/search/stop-words.js";
import type { Launch } from "../support/timing.js";
import type { CatalogEntry } from "./catalogs.js";

const resolveModule = (name: string) => JSON.stringify(createRequire(import.meta.url).resolve(name));

export interface Baseline {
  name: string;
  /** Without reading or parsing files. */
  buildMs: number;
  bytes: number;
  /** Distinct labels, best first. */
  find(query: string, limit?: number): string[];
  /** A process that opens the saved index and answers once. */
  coldSearch(query: string): Launch;
  close(): void;
}

const FTS5_QUERY = "SELECT rowid FROM skills WHERE skills MATCH ? ORDER BY bm25(skills, 4, 2, 0.2) LIMIT ?";

export function fts5(folder: string, entries: CatalogEntry[]): Baseline {
  const file = join(folder, "fts5.sqlite");
  const start = performance.now();
  const db = openDatabase(file);
  db.exec(
    "CREATE VIRTUAL TABLE skills USING fts5 (name, description, body, content = '', tokenize = 'porter unicode61'); BEGIN",
  );
  const insert = db.prepare("INSERT INTO skills (rowid, name, description, body) VALUES (?, ?, ?, ?)");
  for (const [row, { document }] of entries.entries())
    insert.run(row, spaced(document.name), document.description, document.body);
  db.exec("COMMIT");
  const buildMs = performance.now() - start;

  const select = db.prepare(FTS5_QUERY);
  const expression = (query: string) =>
    keywords(query)
      .map((word) => `"${word}"`)
      .join(" OR ") || '""';
  const script = join(folder, "fts5.cjs");
  writeFileSync(
    script,
    `const db = new (require(${resolveModule("@photostructure/sqlite")}).DatabaseSync)(${JSON.stringify(file)});
    console.log(db.prepare(${JSON.stringify(FTS5_QUERY)}).all(process.argv[2], 3));`,
  );
  return {
    name: "FTS5 + body",
    buildMs,
    bytes: statSync(file).size,
    find: (query, limit = 4 * DEPTH) =>
      labelsOf(
        entries,
        select.all(expression(query), limit).map(({ rowid }) => rowid),
      ),
    coldSearch: (query) => ({ args: [script, expression(query)] }),
    close() {
      db.close();
      rmSync(file);
    },
  };
}

/** Without bodies, with which it takes minutes and gigabytes at the larger size. */
export function miniSearch(folder: string, entries: CatalogEntry[]): Baseline {
  const fields = ["name", "description"];
  const start = performance.now();
  const index = new MiniSearch({ fields, processTerm: (word) => stem(word.toLowerCase()) });
  index.addAll(
    entries.map(({ document: { name, description } }, id) => ({ id, name: spaced(name), description })),
  );
  const buildMs = performance.now() - start;

  const file = join(folder, "minisearch.json");
  const script = join(folder, "minisearch.cjs");
  writeFileSync(file, JSON.stringify(index));
  writeFileSync(
    script,
    `const json = require("fs").readFileSync(${JSON.stringify(file)}, "utf8");
    const index = require(${resolveModule("minisearch")}).loadJSON(json, { fields: ${JSON.stringify(fields)} });
    console.log(index.search(process.argv[2]).slice(0, 3));`,
  );
  return {
    name: "MiniSearch",
    buildMs,
    bytes: statSync(file).size,
    find(query, limit = 4 * DEPTH) {
      const results = index.search(keywords(query).join(" "), { boost: { name: 2 } });
      return labelsOf(
        entries,
        results.slice(0, limit).map(({ id }) => id),
      );
    },
    coldSearch: (query) => ({ args: [script, keywords(query).map(stem).join(" ")] }),
    close: () => rmSync(file),
  };
}

/** Neither engine splits camelCase by itself, and many tools are named in it. */
function spaced(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])/g, " ");
}

function keywords(query: string): string[] {
  return (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word));
}

function labelsOf(entries: CatalogEntry[], rows: number[]): string[] {
  return unique(rows.flatMap((row) => entries[row]?.label ?? []));
}
