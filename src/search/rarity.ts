import { memoize } from "./memoize.js";
import { WORD_TABLE } from "./word-table.js";

/**
 * A few dozen skills cannot tell a rare word from a common one, so each library is pooled with this many
 * imaginary skills that use words as public ones do.
 */
const PRIOR_DOCUMENTS = 200;

/** How public skills use a word. */
export interface Usage {
  /** The share of skills that have it. */
  share: number;
  /** Of those, the share that have it in their name or description: high for `pdf`, low for `line`. */
  topicality: number;
}

const UNLISTED: Usage = { share: 2 ** -10, topicality: 2 ** -3 };

export const usageOf = memoize(lookUp);

export function isCommon(term: string): boolean {
  return usageOf(term) !== UNLISTED;
}

/** Inverse document frequency of a term that `holders` of a library's `documents` have. */
export function rarityIn(documents: number, term: string, holders: number): number {
  const imagined = PRIOR_DOCUMENTS * usageOf(term).share;
  return Math.log((documents + PRIOR_DOCUMENTS + 1) / (holders + imagined + 0.5));
}

/** A binary search of the table's text: parsing all of it would take a twentieth of a cold search. */
function lookUp(term: string): Usage {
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
