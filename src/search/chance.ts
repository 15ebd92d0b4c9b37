// Whether the best document shares more with the query than chance would give. "Tell me a joke" shares words with
// some skill in any large library, so a score alone cannot say. This is the low bar that a search must pass.

import { logistic } from "./logistic.js";
import { findPosting, impactOf, isInHead } from "./postings.js";
import type { Query } from "./query.js";
import { isOwn, isStated, type QueryTerm, TRUST } from "./query-terms.js";
import type { ScoredDocument } from "./stages/score.js";

/** A logistic regression on `chanceSignals`, fitted by bench/search/fit.ts. */
const MODEL = {
  bias: -3.32,
  score: 3.4,
  subject: 1.3,
  words: -2.01,
  head: 1.56,
  shared: 1.3,
  phrases: 1.2,
  documents: -0.64,
};

/** A word this topical is worth a result even where only a body has it. */
const MIN_TOPICALITY = 2 ** -4;

/** A question of this many words is brief. In a library this small, words this rare seldom match by chance. */
const BRIEF = { words: 2, documents: 100, publicShare: 2 ** -4 };

type Judged = Pick<ScoredDocument, "doc" | "score" | "phrases">;

/** The probability that the match is more than chance. */
export function significanceOf(
  query: Query,
  scored: ScoredDocument,
  signals = chanceSignals(query, scored),
): number {
  return scored.exact ? 1 : logistic(MODEL, signals);
}

export function chanceSignals(query: Query, { doc, score, phrases }: Judged) {
  let subject = 0;
  let words = 0;
  let inHead = 0;
  let shared = 0;
  for (const term of query.terms) {
    const trust = TRUST[term.origin];
    const { share, topicality } = term.usage;
    const posting = findPosting(term.postings, doc);
    if (isOwn(term)) subject += trust * topicality;
    if (posting === undefined) continue;
    words += trust;
    if (isInHead(posting)) inHead += trust;
    if (isOwn(term)) shared += trust * Math.log(1 / share) * impactOf(posting);
  }
  return {
    score: Math.log(score + 0.3),
    /** How much the query's words tend to name a subject: `pdf` does, `line` does not. */
    subject: Math.log(subject + 0.0125),
    /** The words matched. A score made of many weak matches says less than one made of a few strong ones. */
    words: Math.log(words + 0.5),
    /** Those of them that are in the name or summary. */
    head: Math.log1p(inHead),
    /** The shared words by their rarity in public skills. `dbt` says much, even where every skill here has it. */
    shared: Math.log(shared + 0.3),
    phrases: Math.log1p(phrases.length),
    /** Chance matches grow with the library. */
    documents: Math.log(query.index.documents + 10),
  };
}

/** Someone who types `git` or `zod` wants what has that word, however common it is or wherever it stands. */
export function holdsKeywords({ isKeywords, terms }: Query, { doc, relatives }: ScoredDocument): boolean {
  if (!isKeywords) return false;
  const stated = terms.filter(isStated);
  const unrelated = stated.filter((term) => relatives.every(({ word }) => word !== term.word));
  const postings = unrelated.flatMap((term) => findPosting(term.postings, doc) ?? []);
  if (stated.length === 0 || postings.length < unrelated.length) return false;
  return (
    postings.every(isInHead) ||
    stated.some(({ origin, usage }) => origin !== "corrected" && usage.topicality >= MIN_TOPICALITY)
  );
}

/** "Why is this slow" has one word to go on. A skill that is about its subject, or is one of few to mention it, will do. */
export function answersBriefQuestion({ terms, index }: Query, doc: number): boolean {
  const stated = terms.filter(isStated);
  if (stated.length > BRIEF.words) return false;
  if (terms.some(({ origin, postings }) => origin === "symptom" && isInHead(findPosting(postings, doc) ?? 0)))
    return true;
  const isTelling = ({ usage, postings }: QueryTerm) =>
    usage.share <= BRIEF.publicShare &&
    usage.topicality >= MIN_TOPICALITY &&
    findPosting(postings, doc) !== undefined;
  return index.documents <= BRIEF.documents && stated.length > 0 && stated.every(isTelling);
}
