import type { Database, Statement } from "../disk/sqlite.js";
import { joinPostings, NO_POSTINGS, type Postings } from "./postings.js";
import type { Profile } from "./segment-builder.js";

export interface IndexState {
  documents: number;
  lastDoc: number;
  /** A 1 at each removed document whose postings are still stored. Empty when there is none. */
  removed: Uint8Array;
}

/** Reads the index tables. It keeps no data, so it always sees what other processes have committed. */
export class IndexReader {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(db: Database) {
    this.#db = db;
  }

  state(): IndexState {
    const [state] = this.#rows<[number, number, Uint8Array | null]>(
      "SELECT documents, last_doc, removed FROM text_state",
    );
    const [documents = 0, lastDoc = 0, removed] = state ?? [];
    return { documents, lastDoc, removed: removed ?? new Uint8Array(0) };
  }

  /** The live postings of each term. */
  postings(terms: string[], { removed }: IndexState): Postings[] {
    const rows = this.#rows<[at: number, Uint8Array]>(
      `SELECT wanted.key, postings FROM text_segments CROSS JOIN json_each(?) AS wanted
       CROSS JOIN text_postings ON segment = text_segments.id AND term = wanted.value ORDER BY text_segments.id`,
      JSON.stringify(terms),
    );
    const parts: Postings[][] = terms.map(() => []);
    for (const [at, blob] of rows) parts[at]?.push(asPostings(blob));
    return parts.map((lists) => (lists.length === 0 ? NO_POSTINGS : joinPostings(lists, removed)));
  }

  profiles(docs: number[]): Map<number, Profile> {
    const rows = this.#rows<[number, string, Uint8Array]>(
      "SELECT doc, name_terms, pairs FROM json_each(?) CROSS JOIN text_documents ON doc = value",
      JSON.stringify(docs),
    );
    return new Map(rows.map(([doc, name, pairs]) => [doc, { nameTerms: name.split(" "), pairs }]));
  }

  /** Words of names and descriptions with this first letter and a length in this range. */
  spellings(initial: string, shortest: number, longest: number): string[] {
    const [row] = this.#rows<[string | null]>(
      "SELECT group_concat(word, ' ') FROM text_spellings WHERE initial = ? AND length BETWEEN ? AND ?",
      initial,
      shortest,
      longest,
    );
    return row?.[0]?.split(" ") ?? [];
  }

  #rows<Row extends unknown[]>(sql: string, ...parameters: (string | number)[]): Row[] {
    return this.#prepared(sql).all(...parameters);
  }

  #prepared(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare(sql);
      statement.setReturnArrays(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

export function asPostings(blob: Uint8Array): Postings {
  return new Uint32Array(blob.buffer, blob.byteOffset, blob.byteLength / Uint32Array.BYTES_PER_ELEMENT);
}
