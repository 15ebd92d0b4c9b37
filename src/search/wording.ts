// Authors write descriptions in the words that people ask in, and often quote whole requests. So the order of a
// description's words is kept, stop words included, and compared with the query's.

import { memoize } from "../memoize.js";
import { splitWords, termOf, tokensOfWord } from "./analyze.js";
import { hashTerm } from "./pair-filter.js";

/** Two numbers for each word, `Word.code` and `Word.family`. Two zeros end a clause. */
export type Wording = Int32Array;

export interface Word {
  /** The same for all its inflections. Odd for a word that is searched for, and even for a stop word. */
  code: number;
  /** Shared by terms that begin alike, as `verify` and `verification` do. 0 for a short word. */
  family: number;
}

const FAMILY_LETTERS = 5;
const CLAUSE_BREAK = /[,;:.!?]+(?:\s|$)|["“”()—，。；、\n]|(?:^|\s)['‘]|['’](?:\s|$)/;

export const wordOf = memoize((typed): Word => {
  const [token] = tokensOfWord(typed);
  return token === undefined
    ? { code: (smallHash(typed.toLowerCase()) & ~1) | 2, family: 0 }
    : wordOfTerm(termOf(token));
});

export function wordOfTerm(term: string): Word {
  const family = term.length < FAMILY_LETTERS ? 0 : smallHash(term.slice(0, FAMILY_LETTERS)) | 1;
  return { code: smallHash(term) | 1, family };
}

/** Each word of the name is a clause, since names have their own bonus. */
export function wordingOf(name: string, description: string): Wording {
  const numbers: number[] = [];
  for (const clause of [...splitWords(name), ...description.split(CLAUSE_BREAK)]) {
    for (const typed of splitWords(clause)) {
      const { code, family } = wordOf(typed);
      numbers.push(code, family);
    }
    if (numbers.at(-2)) numbers.push(0, 0);
  }
  return Int32Array.from(numbers);
}

export function isSearched(code: number): boolean {
  return (code & 1) === 1;
}

/** Of 30 bits, which V8 keeps as a key without allocating. */
function smallHash(text: string): number {
  return hashTerm(text) >>> 2;
}
