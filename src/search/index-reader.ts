import type { Database, Statement } from "../disk/sqlite.js";
import { countInHead, joinPostings, NO_LIST, type Postings, type TermList } from "./postings.js";
import type { Profile } from "./segment-builder.js";

/** What has been read is forgotten once it adds up to this many bytes. */
const MAX_REMEMBERED = 32 * 1024 * 1024;
/** Roughly what one entry costs, besides its data. */
const ENTRY_BYTES = 300;

export interface IndexState {
  /** Drawn at random by each change, so that not even one that was rolled back shares it. */
  version: string;
  documents: number;
  lastDoc: number;
  /** A 1 at each removed document whose postings are still stored. Empty when there is none. */
  removed: Uint8Array;
}

/** Reads the index tables, and remembers what it read until any connection changes them. */
export class IndexReader {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  readonly #postings = new Map<string, TermList>();
  readonly #profiles = new Map<number, Profile>();
  readonly #spellings = new Map<string, string[]>();
  #rememberedBytes = 0;
  #state?: IndexState;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Every search starts here, which is how it notices a change. */
  state(): IndexState {
    const [[current] = []] = this.#rows<[string]>("SELECT version FROM text_state");
    if (this.#state && this.#state.version === current && this.#rememberedBytes < MAX_REMEMBERED)
      return this.#state;
    for (const memory of [this.#postings, this.#profiles, this.#spellings]) memory.clear();
    this.#rememberedBytes = 0;
    const [[version = "", documents = 0, lastDoc = 0, removed] = []] = this.#rows<
      [string, number, number, Uint8Array | null]
    >("SELECT version, documents, last_doc, removed FROM text_state");
    this.#state = { version, documents, lastDoc, removed: removed ?? new Uint8Array(0) };
    return this.#state;
  }

  /** The live postings of each term. */
  lists(terms: string[], { removed }: IndexState): TermList[] {
    const unread = terms.filter((term) => !this.#postings.has(term));
    if (unread.length > 0) {
      const rows = this.#rows<[at: number, inHead: number, Uint8Array]>(
        `SELECT wanted.key, in_head, postings FROM text_segments CROSS JOIN json_each(?) AS wanted
         CROSS JOIN text_postings ON segment = text_segments.id AND term = wanted.value ORDER BY text_segments.id`,
        JSON.stringify(unread),
      );
      const parts: TermList[][] = unread.map(() => []);
      for (const [at, inHead, blob] of rows) parts[at]?.push({ postings: asPostings(blob), inHead });
      for (const [at, term] of unread.entries()) {
        const list = joinLists(parts[at] ?? [], removed);
        this.#remember(this.#postings, term, list, list.postings.byteLength + term.length);
      }
    }
    return terms.map((term) => this.#postings.get(term) ?? NO_LIST);
  }

  /** Nothing for a document that another process has just removed. */
  profiles(docs: number[]): (Profile | undefined)[] {
    const unread = docs.filter((doc) => !this.#profiles.has(doc));
    if (unread.length > 0) {
      const rows = this.#rows<[number, string, string, Uint8Array, Uint8Array]>(
        "SELECT doc, name_terms, ruled_out, pairs, wording FROM json_each(?) CROSS JOIN text_documents ON doc = value",
        JSON.stringify(unread),
      );
      for (const [doc, name, ruledOut, pairs, wording] of rows)
        this.#remember(
          this.#profiles,
          doc,
          {
            nameTerms: name.split(" "),
            ruledOut: ruledOut ? ruledOut.split(" ") : [],
            pairs,
            wording: new Int32Array(
              wording.buffer,
              wording.byteOffset,
              wording.length / Int32Array.BYTES_PER_ELEMENT,
            ),
          },
          pairs.length + wording.length,
        );
    }
    return docs.map((doc) => this.#profiles.get(doc));
  }

  /** The words of names and descriptions that have this first letter. */
  spellings(initial: string): string[] {
    const known = this.#spellings.get(initial);
    if (known) return known;
    const [[joined] = []] = this.#rows<[string | null]>(
      "SELECT group_concat(word, ' ') FROM text_spellings WHERE word >= ?1 AND word < ?1 || char(0x10ffff)",
      initial,
    );
    const words = joined?.split(" ") ?? [];
    this.#remember(this.#spellings, initial, words, joined?.length ?? 0);
    return words;
  }

  #remember<Key, Value>(memory: Map<Key, Value>, key: Key, value: Value, bytes: number): void {
    memory.set(key, value);
    this.#rememberedBytes += bytes + ENTRY_BYTES;
  }

  #rows<Row extends unknown[]>(sql: string, ...parameters: string[]): Row[] {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare(sql);
      statement.setReturnArrays(true);
      this.#statements.set(sql, statement);
    }
    return statement.all(...parameters);
  }
}

function joinLists(parts: TermList[], removed: Uint8Array): TermList {
  if (parts.length <= 1 && removed.length === 0) return parts[0] ?? NO_LIST;
  const postings = joinPostings(
    parts.map((part) => part.postings),
    removed,
  );
  return { postings, inHead: countInHead(postings) };
}

export function asPostings(blob: Uint8Array): Postings {
  return new Uint32Array(blob.buffer, blob.byteOffset, blob.byteLength / Uint32Array.BYTES_PER_ELEMENT);
}
