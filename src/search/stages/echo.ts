// Part of the score stage: what a document earns where its description says what the query says.

import type { Evidence, WordEvidence } from "../document.js";
import { findPosting, isInHead } from "../postings.js";
import type { Query } from "../query.js";
import type { QueryTerm } from "../query-terms.js";
import { isSearched, pairCode, type Wording, wordOf, wordOfTerm } from "../wording.js";

/** For each two words that follow one another in both. */
const PAIR_POINTS = 0.63;
/** The share of their weight that words earn again when they make up a whole clause. */
const CLAUSE_BONUS = 0.26;
/** The share of its weight that a word earns for a relative: `verify` for `verification`. */
const RELATIVE = 0.3;

type Phrase = Evidence["phrases"][number];

export interface Echo {
  /** The stretches of the query that the description has word for word, and the clause that the query covers best. */
  phrases: Phrase[];
  relatives: WordEvidence[];
}

/** Gives a function that compares one document's wording with the query. */
export function echoesOf({ words, terms }: Query): (doc: number, wording: Wording) => Echo {
  const byCode = new Map<number, QueryTerm>();
  const byFamily = new Map<number, QueryTerm>();
  for (const term of terms) {
    const { code, family } = wordOfTerm(term.term);
    byCode.set(code, term);
    if (family !== 0 && term.origin === "typed" && !byFamily.has(family)) byFamily.set(family, term);
  }
  const codes = words.map((word) => wordOf(word).code);
  const placeOfPair = new Map<number, number>();
  for (let at = codes.length - 1; at > 0; at--)
    placeOfPair.set(pairCode(codes[at - 1] ?? 0, codes[at] ?? 0), at);

  return (doc, wording) => ({
    phrases: [...stretchesOf(words, sharedPairs(wording, placeOfPair)), ...bestClause(wording, byCode)],
    relatives: relativesIn(doc, wording, byFamily),
  });
}

/** The place in the query of each shared pair's second word, in order. */
function sharedPairs(wording: Wording, placeOfPair: Map<number, number>): number[] {
  const places: number[] = [];
  for (let at = 2; at < wording.length; at += 2) {
    const place = placeOfPair.get(pairCode(wording[at - 2] ?? 0, wording[at] ?? 0));
    if (place !== undefined && !places.includes(place)) places.push(place);
  }
  return places.sort((a, b) => a - b);
}

function stretchesOf(words: string[], places: number[]): Phrase[] {
  const stretches: Phrase[] = [];
  for (let from = 0, to = 1; to <= places.length; to++) {
    const [first = 0, last = 0] = [places[from], places[to - 1]];
    if (places[to] === last + 1) continue;
    const stretch = words.slice(first - 1, last + 1);
    // "What is on" tells descriptions apart, and "of the" does not.
    if (stretch.length > 2 || stretch.some((word) => isSearched(wordOf(word).code)))
      stretches.push({ phrase: stretch.join(" "), points: PAIR_POINTS * (to - from) });
    from = to;
  }
  return stretches;
}

function bestClause(wording: Wording, byCode: Map<number, QueryTerm>): Phrase[] {
  let best: Phrase[] = [];
  let length = 0;
  const held: QueryTerm[] = [];
  for (let at = 0; at < wording.length; at += 2) {
    const code = wording[at] ?? 0;
    if (isSearched(code)) {
      const term = byCode.get(code);
      if (term && held.includes(term)) continue;
      if (term) held.push(term);
      length++;
    } else if (code === 0) {
      const weight = held.length < 2 ? 0 : held.reduce((sum, { weight }) => sum + weight, 0);
      const points = CLAUSE_BONUS * weight * (held.length / length) ** 2;
      if (points > (best[0]?.points ?? 0))
        best = [{ phrase: held.map(({ word }) => word).join(" "), points }];
      length = 0;
      if (held.length > 0) held.length = 0;
    }
  }
  return best;
}

function relativesIn(doc: number, wording: Wording, byFamily: Map<number, QueryTerm>): WordEvidence[] {
  const relatives: WordEvidence[] = [];
  for (let at = 1; at < wording.length; at += 2) {
    const term = wording[at] === 0 ? undefined : byFamily.get(wording[at] ?? 0);
    if (!term || isInHead(findPosting(term.postings, doc) ?? 0)) continue;
    if (relatives.every(({ word }) => word !== term.word))
      relatives.push({ word: term.word, field: "summary", points: RELATIVE * term.weight });
  }
  return relatives;
}
