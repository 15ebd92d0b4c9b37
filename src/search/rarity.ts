import { memoize } from "../memoize.js";
import type { TermList } from "./postings.js";
import { WORD_TABLE } from "./word-table.js";

/**
 * A few dozen skills cannot tell a rare word from a common one, so each library is pooled with this many
 * imaginary skills that use words as public ones do.
 */
const PRIOR_DOCUMENTS = { texts: 300, summaries: 30 };

/** Long bodies mention nearly every word, so the summaries that have a word also show how well it tells skills apart. */
const SUMMARY_SHARE = 0.45;

/** How public skills use a word. */
export interface WordFrequency {
  /** The share of skills that have it. */
  share: number;
  /** Of those, the share that have it in their name or description: high for `pdf`, low for `line`. */
  topicality: number;
}

export const UNLISTED: WordFrequency = { share: 2 ** -10, topicality: 2 ** -3 };

export const usageOf = memoize(lookUp);

export function isCommon(term: string): boolean {
  return usageOf(term) !== UNLISTED;
}

/** Inverse document frequency in a library of `documents`, partly over whole texts and partly over summaries. */
export function rarityIn(
  documents: number,
  { share, topicality }: WordFrequency,
  { postings, inHead }: TermList,
): number {
  const pooled = (holders: number, publicShare: number, imagined: number) =>
    Math.log((documents + imagined + 1) / (holders + imagined * publicShare + 0.5));
  const anywhere = pooled(postings.length, share, PRIOR_DOCUMENTS.texts);
  const inSummaries = pooled(inHead, share * topicality, PRIOR_DOCUMENTS.summaries);
  return anywhere + SUMMARY_SHARE * (inSummaries - anywhere);
}

/** A binary search of the table's text: parsing all of it would take a twentieth of a cold search. */
function lookUp(term: string): WordFrequency {
  let low = 0;
  let high = WORD_TABLE.length;
  while (low < high) {
    const start = WORD_TABLE.lastIndexOf(" ", (low + high) >>> 1);
    const colon = WORD_TABLE.indexOf(":", start);
    const listed = WORD_TABLE.slice(start + 1, colon);
    if (listed === term) {
      return { share: 2 ** -Number(WORD_TABLE[colon + 1]), topicality: 2 ** -Number(WORD_TABLE[colon + 2]) };
    }
    const next = WORD_TABLE.indexOf(" ", colon);
    if (listed > term) high = start;
    else low = next < 0 ? high : next;
  }
  return UNLISTED;
}
