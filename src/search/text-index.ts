import type { Database } from "../disk/sqlite.js";
import { WORD_FLOOR } from "./confidence.js";
import type { IndexChange, Match, RankOptions } from "./document.js";
import { IndexReader } from "./index-reader.js";
import { SCHEMA, writeChange } from "./index-writer.js";
import { type Candidate, Ranking } from "./ranking.js";

export type { Evidence, IndexChange, Match, RankOptions, SearchDocument } from "./document.js";
export { type MatchedField, matchedFields } from "./matched-fields.js";

/** Raise this when the tables or the analysis change: stored indexes are then rebuilt. */
export const INDEX_FORMAT = 6;

/** How many documents are rescored and reordered together. */
const BATCH = 20;

/** Results end where the score falls below this share of the best. */
const MIN_SHARE_OF_BEST = 0.3;

/** Ranks documents by the words they share with a query. docs/ranking.md explains how. */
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

  /** Best first, exact names before all others, and nothing when nothing fits. Work is done as it is read. */
  *rank(query: string, { accept }: RankOptions = {}): Iterable<Match> {
    const ranking = this.score(query);
    let best: Match | undefined;
    for (const candidate of candidatesOf(ranking, accept)) {
      if (best && !candidate.exact && candidate.score < MIN_SHARE_OF_BEST * best.score) return;
      const match = ranking.match(candidate);
      if (!best && !ranking.isAnsweredBy(match, WORD_FLOOR)) return;
      best ??= match;
      yield match;
    }
  }

  /** Differs after every change. */
  version(): string {
    return this.#reader.state().version;
  }

  /** Every document's score, for a caller that decides by itself what fits. */
  score(query: string): Ranking {
    return new Ranking(this.#reader, query);
  }
}

function* candidatesOf(ranking: Ranking, accept: RankOptions["accept"]): Generator<Candidate> {
  const named = ranking.named().filter((doc) => accept?.(doc) ?? true);
  if (named.length > 0) yield* ranking.rescore(named);
  for (let seen = 0, count = BATCH; ; seen = count, count *= 4) {
    const docs = ranking.best(count, accept);
    const batch = ranking.rescore(docs.slice(seen)).filter(({ exact }) => !exact);
    yield* batch.sort((a, b) => b.score - a.score);
    if (docs.length < count) return;
  }
}
