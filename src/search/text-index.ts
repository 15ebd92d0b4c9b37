import type { Database } from "../disk/sqlite.js";
import type { IndexChange, Match, RankOptions } from "./document.js";
import { IndexReader } from "./index-reader.js";
import { SCHEMA, writeChange } from "./index-writer.js";
import { rank } from "./pipeline.js";
import { type Query, readQuery } from "./query.js";

export type { Evidence, IndexChange, Match, RankOptions, SearchDocument } from "./document.js";
export { type MatchedField, matchedFields } from "./matched-fields.js";

/** Raise this when the tables or the analysis change: stored indexes are then rebuilt. */
export const INDEX_FORMAT = 9;

/** The searchable text of a library, in SQLite. */
export class TextIndex {
  readonly #db: Database;
  readonly #reader: IndexReader;

  static create(db: Database): void {
    db.exec(SCHEMA);
  }

  constructor(db: Database) {
    this.#db = db;
    this.#reader = new IndexReader(db);
  }

  /** Call it inside a transaction. */
  update(change: IndexChange): void {
    writeChange(this.#db, change);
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
