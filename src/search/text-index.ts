import type { Database } from "../disk/sqlite.js";
import type { Match, RankOptions } from "./document.js";
import { IndexReader } from "./index-reader.js";
import { rank } from "./pipeline.js";
import { type Query, readQuery } from "./query.js";

export type { Evidence, Match, RankOptions, SearchDocument } from "./document.js";
export { type MatchedField, matchedFields } from "./matched-fields.js";

/** Raise this when the tables or the analysis change: stored indexes are then rebuilt. */
export const INDEX_FORMAT = 10;

const SCHEMA = `
  CREATE TABLE text_state (version TEXT, documents INTEGER NOT NULL, last_doc INTEGER NOT NULL, removed BLOB);
  INSERT INTO text_state VALUES ('', 0, -1, NULL);
  CREATE TABLE text_documents (
    doc INTEGER PRIMARY KEY, name_terms TEXT NOT NULL, ruled_out TEXT NOT NULL, pairs BLOB NOT NULL,
    wording BLOB NOT NULL);
  CREATE TABLE text_segments (id INTEGER PRIMARY KEY, documents INTEGER NOT NULL);
  CREATE TABLE text_postings (
    segment INTEGER NOT NULL, term TEXT NOT NULL, in_head INTEGER NOT NULL, postings BLOB NOT NULL,
    UNIQUE (segment, term));
  CREATE TABLE text_spellings (word TEXT PRIMARY KEY, term TEXT NOT NULL) WITHOUT ROWID`;

/** The searchable text of a library, in SQLite. index-writer.ts changes it. */
export class TextIndex {
  readonly #reader: IndexReader;

  static create(db: Database): void {
    db.exec(SCHEMA);
  }

  constructor(db: Database) {
    this.#reader = new IndexReader(db);
  }

  /** The documents that fit `text`, best first. */
  rank(text: string, options: RankOptions = {}): Iterable<Match> {
    return rank(this.read(text), options);
  }

  /** The terms of `text`, looked up and weighed. */
  read(text: string): Query {
    return readQuery(text, this.#reader);
  }

  /** Differs after every change. */
  version(): string {
    return this.#reader.state().version;
  }
}
