import { nameTerms, splitWords, termOf } from "./analyze.js";
import type { IndexReader, IndexState } from "./index-reader.js";
import { readRefusals } from "./negation.js";
import { hashPair, hashTerm } from "./pair-filter.js";
import { findPosting, isInHead, NO_LIST, type Postings } from "./postings.js";
import {
  analysed,
  createTerm,
  impliedTerms,
  neighbours,
  type QueryTerm,
  TRUST,
  typedTerms,
} from "./query-terms.js";
import { isCommon, rarityIn, usageOf } from "./rarity.js";
import { mayBeTypo, nearestSpellings } from "./spelling.js";
import { withoutTraceback } from "./tracebacks.js";

/** Of a longer query, the start and the end are read: a pasted log lies between what its sender asks. */
const MAX_CHARACTERS = 6000;
const MAX_CORRECTIONS = 8;

/** People name their subject first: the first word counts this much extra, the eighth half as much. */
const LEAD = { bonus: 0.8, words: 7 };

/** A slight preference for words that name subjects, among those equally rare. */
const TOPICALITY = { typical: 2 ** -3, power: 0.1 };

export interface Query {
  reader: IndexReader;
  /** The index as it stood when the query was read. */
  index: IndexState;
  /** What it asks for, as typed. */
  words: string[];
  terms: QueryTerm[];
  /** What it refuses, as in "without Jest". */
  refused: QueryTerm[];
  /** Whether it is bare keywords, without the stop words that a sentence has. */
  isKeywords: boolean;
  phrases: { first: QueryTerm; second: QueryTerm; hash: number }[];
  /** The documents whose name is the query: as written, and however it is cased or punctuated. */
  named: { written: Postings; loose: Postings };
}

/** Finds the terms of a query in the index, and weighs them. */
export function readQuery(text: string, reader: IndexReader): Query {
  const state = reader.state();
  const shortened = shorten(text);
  const { wanted, ruledOut } = readRefusals(withoutTraceback(shortened));
  const words = splitWords(wanted);
  const sequence = typedTerms(words);
  const terms = distinct([...sequence, ...impliedTerms(words, sequence)]);
  const refused = distinct([...terms, ...typedTerms(splitWords(ruledOut))]).slice(terms.length);
  const all = [...terms, ...refused];
  const name = nameTerms(shortened);
  const [written = NO_LIST, loose = NO_LIST, ...lists] = reader.lists(
    [name.written, name.loose, ...all.map(({ term }) => term)],
    state,
  );
  for (const [at, term] of all.entries()) Object.assign(term, lists[at]);
  for (const term of terms) if (term.whole?.postings.length) term.origin = "part";
  for (const term of terms.filter(looksMistyped).slice(0, MAX_CORRECTIONS)) correct(term, reader, state);
  // Most guesses at a compound find nothing, and later stages need not see them.
  const kept = distinct(terms).filter(({ origin, postings }) => origin !== "joined" || postings.length > 0);
  for (const term of [...kept, ...refused]) weigh(term, state);
  return {
    reader,
    index: state,
    words,
    terms: kept,
    refused,
    isKeywords: words.every((word) => analysed(word).length > 0),
    phrases: phrasesOf(sequence),
    named: { written: written.postings, loose: loose.postings },
  };
}

/** Whether any word of the query is in the document's name or summary. */
export function isAbout({ terms }: Query, doc: number): boolean {
  return terms.some(({ postings }) => isInHead(findPosting(postings, doc) ?? 0));
}

export function leadAt(position: number): number {
  return 1 + (LEAD.bonus * LEAD.words) / (LEAD.words + position);
}

function shorten(text: string): string {
  if (text.length <= MAX_CHARACTERS) return text;
  return `${text.slice(0, (MAX_CHARACTERS * 2) / 3)} ${text.slice(-MAX_CHARACTERS / 3)}`;
}

function looksMistyped({ origin, term, word, postings }: QueryTerm): boolean {
  return origin === "typed" && postings.length === 0 && mayBeTypo(word) && !isCommon(term);
}

/** Turns `term` into the most widely used of its nearest spellings, if there is one. */
function correct(term: QueryTerm, reader: IndexReader, state: IndexState): void {
  const spellings = nearestSpellings(reader, term.word);
  const typed = term.word;
  for (const [at, list] of reader.lists(spellings.map(termOf), state).entries()) {
    // The spellings of a removed document stay listed for a while.
    if (list.inHead === 0 || list.postings.length <= term.postings.length) continue;
    Object.assign(term, createTerm(spellings[at] ?? typed, "corrected", term.position, typed), list);
  }
}

function weigh(term: QueryTerm, { documents }: IndexState): void {
  term.usage = usageOf(term.term);
  const subject = (term.usage.topicality / TOPICALITY.typical) ** TOPICALITY.power;
  term.weight = TRUST[term.origin] * leadAt(term.position) * subject * rarityIn(documents, term.usage, term);
}

function phrasesOf(sequence: QueryTerm[]): Query["phrases"] {
  const phrases = new Map<number, Query["phrases"][number]>();
  for (const [first, second] of neighbours(sequence)) {
    if (second.origin === "part") continue;
    const hash = hashPair(hashTerm(first.term), hashTerm(second.term));
    if (!phrases.has(hash)) phrases.set(hash, { first, second, hash });
  }
  return [...phrases.values()];
}

function distinct(terms: QueryTerm[]): QueryTerm[] {
  const seen = new Set<string>();
  return terms.filter(({ term }) => !seen.has(term) && seen.add(term));
}
