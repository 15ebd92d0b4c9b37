// A stage only once something was learned: reorders documents by the queries that led to them before.

import { confidenceOf } from "../confidence.js";
import type { Query } from "../query.js";
import type { ScoredDocument } from "./score.js";

/** How like a document's past queries this one is. */
export interface LearnedMatch {
  /** On the scale of word points. */
  points: number;
  /** The share of them that counts against a document that was never used. */
  certainty: number;
  words: string[];
  /** How close the query is to the learned words in meaning, once a model has embedded them. */
  similarity?: number;
}

/** The documents that something was learned about, with 0 points if the query is unlike its past ones. */
export type LearnedMatches = ReadonlyMap<number, LearnedMatch>;

/** What a point is worth in the scores of a search by meaning. */
const POINT_IN_SIMILARITY = 0.035;
/** What the learned words' similarity counts for, beside the description's. */
const LEARNED_SIMILARITY = 1;
/** The points at which past queries alone make a document as likely to fit as not. A certain match needs half. */
const EVEN_POINTS = 16;
/** With this many, a document is shown even if its description shares no word with the query. */
const ANSWER_POINTS = 2;

/** So that `gather` also puts forward the documents that only past queries speak for. */
export function withLearnedPoints(points: Float32Array, learned: LearnedMatches): Float32Array {
  const sum = points.slice();
  for (const [doc, match] of learned) sum[doc] = (sum[doc] ?? 0) + match.points;
  return sum;
}

/**
 * Adding the points outright would push every document that was never used down. So the used ones are ordered among
 * themselves by all their points, but the places that they take among the others are won with few of them.
 */
export function applyLearned(
  query: Query,
  batch: ScoredDocument[],
  learned: LearnedMatches,
): ScoredDocument[] {
  const isUsed = ({ doc, exact }: ScoredDocument) => !exact && learned.has(doc);
  const used = batch.filter(isUsed).map((scored) => {
    const { points = 0, certainty = 0, similarity = scored.similarity ?? 0 } = learned.get(scored.doc) ?? {};
    const pointValue = scored.similarity === undefined ? 1 : POINT_IN_SIMILARITY;
    const withShare = (share: number) => scored.score + pointValue * points * share;
    return {
      scored,
      points,
      certainty,
      order: withShare(1) + LEARNED_SIMILARITY * similarity,
      place: withShare(certainty),
    };
  });
  const places = used.map(({ place }) => place).sort((a, b) => b - a);
  const reordered = used
    .sort((a, b) => b.order - a.order)
    .map(({ scored, points, certainty }, at) => {
      const placed = { ...scored, score: places[at] ?? scored.score };
      if (points < ANSWER_POINTS) return placed;
      const byPastQueries = 1 / (1 + (EVEN_POINTS / (points * (1 + certainty))) ** 4);
      const confidence = Math.max(byPastQueries, scored.confidence ?? confidenceOf(query, placed));
      return { ...placed, confidence, isRecalled: true };
    });
  return [...batch.filter((scored) => !isUsed(scored)), ...reordered];
}
