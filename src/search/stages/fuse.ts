// Stage 3, only with a model: scores each document by its words and its meaning together.

import { holdsKeywords, significanceOf } from "../chance.js";
import type { Meaning } from "../document.js";
import { logistic } from "../logistic.js";
import type { Query } from "../query.js";
import type { ScoredDocument } from "./score.js";

/** bench/search/fit.ts cross-validates them. Skills would do with a higher `point`, and tools lose by it. */
export interface FusionWeights {
  /** What a point of the word score is worth in similarity, in a large library. */
  point: number;
  /** How fast that falls in a smaller one, where few skills are alike and meaning alone tells them apart. */
  sizePower: number;
}
const WEIGHTS: FusionWeights = { point: 0.07, sizePower: 0.35 };
const SIZE = { small: 200, large: 5000 };

/** For holding every word of a keyword query, which a model may miss: it never reads bodies. */
const KEYWORD_BONUS = 0.2;

/** A logistic regression, fitted by that script. */
const MODEL = { bias: -1.4, similarity: 10.03, words: 1, documents: -0.15 };

/** When words alone are this significant, the query has an answer: the model may not know its jargon. */
const SURE_OF_WORDS = 0.4;

export function fuse(
  query: Query,
  batch: ScoredDocument[],
  meaning: Meaning,
  weights = WEIGHTS,
): ScoredDocument[] {
  const size = Math.min(SIZE.large, Math.max(SIZE.small, query.index.documents));
  const weight = weights.point * (size / SIZE.large) ** weights.sizePower;
  const byWords = significanceByWords(query, batch);
  return batch.map((scored) => {
    const similarity = meaning.similarity(scored.doc);
    const bonus = holdsKeywords(query, scored) ? KEYWORD_BONUS : 0;
    return {
      ...scored,
      score: similarity + weight * scored.score + bonus,
      similarity,
      confidence: logistic(MODEL, fusedSignals(query, byWords, similarity)),
      isAnswer: byWords >= SURE_OF_WORDS,
    };
  });
}

/** Of the document that scores best by words alone. */
export function significanceByWords(query: Query, batch: ScoredDocument[]): number {
  const [best] = batch.toSorted((a, b) => b.score - a.score);
  return best ? significanceOf(query, best) : 0;
}

export function fusedSignals({ index }: Query, byWords: number, similarity: number) {
  // The logit, kept finite: sharing no word is weak evidence, as a query in another language shows.
  const words = Math.log((byWords + 0.01) / (1.01 - byWords));
  return { similarity, words, documents: Math.log(index.documents + 10) };
}
