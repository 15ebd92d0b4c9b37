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

let table: Map<string, Usage> | undefined;

export function usageOf(term: string): Usage {
  table ??= readTable();
  return table.get(term) ?? UNLISTED;
}

export function isCommon(term: string): boolean {
  return usageOf(term) !== UNLISTED;
}

/** Inverse document frequency of a term that `holders` of a library's `documents` have. */
export function rarityIn(documents: number, term: string, holders: number): number {
  const imagined = PRIOR_DOCUMENTS * usageOf(term).share;
  return Math.log((documents + PRIOR_DOCUMENTS + 1) / (holders + imagined + 0.5));
}

function readTable(): Map<string, Usage> {
  const usages = new Map<string, Usage>();
  for (const line of WORD_TABLE.split("\n")) {
    const [share, topicality, ...terms] = line.split(" ");
    const usage = { share: 2 ** -Number(share), topicality: 2 ** -Number(topicality) };
    for (const term of terms) usages.set(term, usage);
  }
  return usages;
}
