import type { Database } from "../disk/sqlite.js";
import { nameKey, splitWords, termsOf, termsOfWord } from "./analyze.js";
import type { Match, RankOptions, SearchDocument } from "./document.js";

export type { Match, RankOptions, SearchDocument } from "./document.js";
export { type MatchedField, matchedFields } from "./matched-fields.js";

/** Raise this when the tables or the analysis change: stored indexes are then rebuilt. */
export const INDEX_FORMAT = 1;

export interface IndexChange {
  remove: number[];
  add: Iterable<[doc: number, SearchDocument]>;
}

/** Ranks documents by the words they share with a query. */
export class TextIndex {
  readonly #db: Database;

  static create(db: Database): void {
    db.exec(`CREATE TABLE text_documents (doc INTEGER PRIMARY KEY);
      CREATE TABLE text_postings (term TEXT NOT NULL, postings TEXT NOT NULL);
      CREATE INDEX text_postings_by_term ON text_postings (term)`);
  }

  constructor(db: Database) {
    this.#db = db;
  }

  /** Call it inside a transaction. A document number is never used twice. */
  update({ remove, add }: IndexChange): void {
    const forget = this.#db.prepare("DELETE FROM text_documents WHERE doc = ?");
    for (const doc of remove) forget.run(doc);
    const remember = this.#db.prepare("INSERT INTO text_documents VALUES (?)");
    const lists = new Map<string, [number, number][]>();
    const analysed = new Map<string, string[]>();
    for (const [doc, document] of add) {
      remember.run(doc);
      for (const [term, weight] of weigh(document, analysed)) {
        if (!lists.has(term)) lists.set(term, []);
        lists.get(term)?.push([doc, Math.round((100 * weight) / (weight + 2))]);
      }
    }
    const insert = this.#db.prepare("INSERT INTO text_postings VALUES (?, ?)");
    for (const [term, list] of lists) insert.run(term, JSON.stringify(list));
  }

  /** Best first, exact names before all others, and nothing when nothing fits. */
  rank(query: string, { accept }: RankOptions = {}): Iterable<Match> {
    const rows = this.#db.prepare("SELECT doc FROM text_documents").all();
    const live = new Set(rows.map((row) => row.doc));
    const select = this.#db.prepare("SELECT postings FROM text_postings WHERE term = ?");
    const scores = new Map<number, number>();
    for (const term of new Set([nameKey(query), ...termsOf(query)])) {
      const stored: [number, number][] = select.all(term).flatMap((row) => JSON.parse(row.postings));
      const list = stored.filter(([doc]) => live.has(doc));
      const rarity = term.startsWith("=") ? 1000 : Math.log(1 + (live.size + 1) / list.length);
      for (const [doc, impact] of list) scores.set(doc, (scores.get(doc) ?? 0) + (rarity * impact) / 100);
    }
    return Array.from(scores, ([doc, score]) => ({ doc, score, confidence: score / (score + 5) }))
      .filter(({ doc }) => accept?.(doc) ?? true)
      .sort((a, b) => b.score - a.score || a.doc - b.doc);
  }
}

function weigh(document: SearchDocument, analysed: Map<string, string[]>): Map<string, number> {
  const { name, description, tags, aliases, category, body } = document;
  const weights = new Map([[nameKey(name), 1]]);
  const fields = [
    [name, 4],
    [[description, ...tags, ...aliases, category].join(" "), 2],
    [body, 0.2],
  ] as const;
  for (const [text, weight] of fields) {
    for (const word of splitWords(text)) {
      const terms = analysed.get(word) ?? termsOfWord(word);
      analysed.set(word, terms);
      for (const term of terms) weights.set(term, (weights.get(term) ?? 0) + weight);
    }
  }
  return weights;
}
