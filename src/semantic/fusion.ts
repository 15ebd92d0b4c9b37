import { logistic } from "../search/confidence.js";
import type { Match, RankOptions } from "../search/document.js";
import type { Candidate, Ranking } from "../search/ranking.js";
import type { Meaning } from "./meaning.js";

/** How many documents each side puts forward. Signs are a rough guide, so meaning offers more than it keeps. */
const POOL = { words: 20, signs: 100, meaning: 20 };

/**
 * A point of the word score is worth from `doubtful` to `confident` in similarity, as the words' own
 * confidence rises. Chosen by bench/search/fit.ts, like the rest.
 */
export interface FusionWeights {
  doubtful: number;
  confident: number;
}
const WEIGHTS: FusionWeights = { doubtful: 0.03, confident: 0.1 };

/** A logistic regression on the best result. */
const MODEL = { bias: -1, similarity: 8, words: 0.8, documents: -0.3 };
export const MIN_CONFIDENCE = 0.2;

/** Results end where the score falls below this share of the best. */
const MIN_SHARE_OF_BEST = 0.4;

export interface Fused {
  candidate: Candidate;
  similarity: number;
  score: number;
}

/** Like `TextIndex.rank`, by words and meaning together. */
export function* rankFused(
  ranking: Ranking,
  meaning: Meaning,
  { accept }: RankOptions = {},
): Iterable<Match> {
  const seen = new Set<number>();
  const isNew = (doc: number) => !seen.has(doc) && (accept?.(doc) ?? true);
  let best: Match | undefined;
  let { pool, wordConfidence } = gather(ranking, meaning, accept);
  for (; pool.length > 0; { pool } = gather(ranking, meaning, isNew)) {
    for (const fused of fuse(pool, wordConfidence, WEIGHTS)) {
      const { doc, evidence } = ranking.match(fused.candidate);
      const confidence = evidence.exact ? 1 : logistic(MODEL, fusedSignals(ranking, fused, wordConfidence));
      const match = {
        doc,
        score: fused.score,
        confidence,
        evidence: { ...evidence, similarity: fused.similarity },
      };
      if (!best && confidence < MIN_CONFIDENCE && !ranking.holdsKeywords(doc)) return;
      best ??= match;
      if (!evidence.exact && match.score < MIN_SHARE_OF_BEST * best.score) return;
      seen.add(doc);
      yield match;
    }
  }
}

/** The documents that either side puts forward, each judged by both. */
export function gather(ranking: Ranking, meaning: Meaning, accept: RankOptions["accept"]) {
  const named = ranking.named().filter((doc) => accept?.(doc) ?? true);
  const near = meaning
    .near(POOL.signs, accept)
    .map((doc) => ({ doc, similarity: meaning.similarity(doc) }))
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, POOL.meaning)
    .map(({ doc }) => doc);
  const candidates = ranking.rescore([...new Set([...named, ...ranking.best(POOL.words, accept), ...near])]);
  const [bestByWords] = candidates.toSorted((a, b) => b.score - a.score);
  return {
    pool: candidates.map((candidate) => ({ candidate, similarity: meaning.similarity(candidate.doc) })),
    wordConfidence: bestByWords ? ranking.confidence(bestByWords) : 0,
  };
}

/** Exact names first, in the order given, and then the rest by score. */
export function fuse(pool: Omit<Fused, "score">[], wordConfidence: number, weights: FusionWeights): Fused[] {
  const weight = weights.doubtful + (weights.confident - weights.doubtful) * wordConfidence;
  const fused = pool.map(({ candidate, similarity }) => ({
    candidate,
    similarity,
    score: similarity + weight * candidate.score,
  }));
  const others = fused.filter(({ candidate }) => !candidate.exact).sort((a, b) => b.score - a.score);
  return [...fused.filter(({ candidate }) => candidate.exact), ...others];
}

export function fusedSignals(ranking: Ranking, { candidate, similarity }: Fused, wordConfidence: number) {
  // The logit, kept finite: no shared word is weak evidence, as a query in another language shows.
  const words = Math.log((wordConfidence + 0.01) / (1.01 - wordConfidence));
  return { similarity, words, documents: ranking.signals(candidate).documents };
}
