// How likely it is that a document fits the query, and is not just the nearest that the library has.

import { chanceSignals, significanceOf } from "./chance.js";
import { logistic } from "./logistic.js";
import type { Query } from "./query.js";
import { isOwn, TRUST } from "./query-terms.js";
import type { ScoredDocument } from "./stages/score.js";

/** From here up a result counts as fitting, as an unasked hint must. */
export const MIN_CONFIDENCE = 0.43;

/** A logistic regression on `confidenceSignals`, fitted by bench/hook/fit.ts. */
const MODEL = { bias: -4.16, score: 2.54, shared: 1.92, phrases: 0.97, length: -2.54, field: 0.36 };

/** A tiny library is pooled with this many public skills, so that a word it lacks is not taken for impossible. */
const PRIOR_DOCUMENTS = 2;

/** Words beyond this many are mostly repeats and pasted material, and are not held against a match. */
const LONG_QUERY = 40;

/** The model is fitted on small libraries. A large one has some skill for any few words, so there chance counts too. */
const CROWDING = { documents: 3000, most: 1.5 };

export function confidenceOf(query: Query, scored: ScoredDocument): number {
  const crowding = Math.min(CROWDING.most, query.index.documents / CROWDING.documents);
  const ofChance = chanceSignals(query, scored);
  return Math.min(
    logistic(MODEL, confidenceSignals(query, ofChance)),
    significanceOf(query, scored, ofChance) ** crowding,
  );
}

export function confidenceSignals(
  query: Query,
  { score, shared, phrases }: ReturnType<typeof chanceSignals>,
) {
  const { documents } = query.index;
  let length = 0;
  let field = 0;
  for (const term of query.terms.filter(isOwn)) {
    const trust = TRUST[term.origin];
    const { share } = term.usage;
    const shareHere = (term.postings.length + PRIOR_DOCUMENTS * share) / (documents + PRIOR_DOCUMENTS);
    length += trust;
    field += trust * Math.log(shareHere / share);
  }
  return {
    score,
    shared,
    phrases,
    /** A long query collects points from any document. */
    length: Math.log(Math.min(LONG_QUERY, length + 0.5)),
    /** How much more this library uses the query's words than public skills do. Negative for another field's. */
    field: field / Math.sqrt(length + 1),
  };
}
