import { groupBy } from "../collections.js";
import type { Evidence } from "../search/text-index.js";
import type { Hit } from "./hits.js";

/** Why a result ranks where it does. docs/ranking.md says how the parts add up. */
export interface Explanation extends Pick<Evidence, "words" | "phrases"> {
  score: number;
  confidence: number;
  /** An exact ID or name comes first whatever its score. */
  exact: "id" | "name" | null;
  /** Words that the query asks for and the description rules out, or the reverse. */
  ruled_out: Evidence["ruledOut"];
  name_share: number;
  /** Null when the search went by words alone. */
  similarity: number | null;
  /** Present if the query is like ones that led to it before. */
  learned?: { words: string[]; points: number };
  preferred_for: string[];
}

export function explanationOf({ score, confidence, evidence, learned, preferredFor = [] }: Hit): Explanation {
  const byPoints = <T extends { points: number }>(items: T[] = []) =>
    items.map((item) => ({ ...item, points: round(item.points) })).sort((a, b) => b.points - a.points);
  return {
    score: round(score),
    confidence: round(confidence),
    exact: evidence ? (evidence.exact ? "name" : null) : "id",
    words: byPoints(evidence?.words),
    phrases: byPoints(summed(evidence?.phrases ?? [])),
    ruled_out: byPoints(evidence?.ruledOut),
    name_share: round(evidence?.nameShare ?? 0),
    similarity: evidence?.similarity === undefined ? null : round(evidence.similarity),
    ...(learned?.points && { learned: { words: learned.words, points: round(learned.points) } }),
    preferred_for: preferredFor,
  };
}

/** One phrase can earn in several ways. */
function summed(phrases: Evidence["phrases"]): Evidence["phrases"] {
  return Array.from(
    groupBy(phrases, ({ phrase }) => phrase.toLowerCase()),
    ([phrase, same]) => ({ phrase, points: same.reduce((sum, { points }) => sum + points, 0) }),
  );
}

function round(value: number): number {
  return Math.round(value * 1000) / 1000;
}
