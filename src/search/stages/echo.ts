// Part of the score stage: what a document earns where its description says what the query says.

import type { Evidence, WordEvidence } from "../document.js";
import { findPosting, isInHead } from "../postings.js";
import type { Query } from "../query.js";
import type { QueryTerm } from "../query-terms.js";
import { isSearched, type Wording, wordOf, wordOfTerm } from "../wording.js";

type Phrase = Evidence["phrases"][number];

/** For each two words that follow one another in both. */
const PAIR_POINTS = 0.63;
/** The share of their weight that words earn again when they make up a whole clause. */
const CLAUSE_BONUS = 0.26;
/** The share of its weight that a word earns for a relative: `verify` for `verification`. */
const RELATIVE = 0.3;

const SIEVE_SIZE = 2048;

/** Compares the wording of documents with one query. */
export class Echoes {
  readonly #words: string[];
  /** Of each of `words`. */
  readonly #codes: number[];
  readonly #byCode = new Map<number, QueryTerm>();
  readonly #byFamily = new Map<number, QueryTerm>();
  /** 1 at the low bits of the query's codes and families. Most of a description's words end here. */
  readonly #sieve = new Uint8Array(SIEVE_SIZE);

  constructor({ words, terms }: Query) {
    this.#words = words;
    this.#codes = words.map((word) => wordOf(word).code);
    for (const code of this.#codes) this.#sieve[code % SIEVE_SIZE] = 1;
    for (const term of terms) {
      if (term.postings.length > 0) this.#note(this.#byCode, wordOfTerm(term.term).code, term);
      if (term.origin === "typed") this.#note(this.#byFamily, wordOfTerm(term.term).family, term);
    }
  }

  /** Adds the stretches of the query that the description has word for word, and the clause that it covers best. */
  addPhrases(wording: Wording, phrases: Phrase[]): void {
    const places = this.#sharedPairs(wording);
    for (let from = 0, to = 1; to <= places.length; to++) {
      const first = (places[from] ?? 0) - 1;
      const last = places[to - 1] ?? 0;
      if (places[to] === last + 1) continue;
      // "What is on" tells descriptions apart, and "of the" does not.
      if (to - from > 1 || isSearched(this.#codes[first] ?? 0) || isSearched(this.#codes[last] ?? 0))
        phrases.push({
          phrase: this.#words.slice(first, last + 1).join(" "),
          points: PAIR_POINTS * (to - from),
        });
      from = to;
    }
    const clause = this.#bestClause(wording);
    if (clause) phrases.push(clause);
  }

  /** The words of the query that a name and description lack, but have a relative of. */
  relativesIn(doc: number, wording: Wording): WordEvidence[] {
    const relatives: WordEvidence[] = [];
    for (let at = 1; at < wording.length; at += 2) {
      const term = this.#lookUp(this.#byFamily, wording[at] ?? 0);
      if (!term || isInHead(findPosting(term.postings, doc) ?? 0)) continue;
      if (relatives.every(({ word }) => word !== term.word))
        relatives.push({ word: term.word, field: "summary", relative: true, points: RELATIVE * term.weight });
    }
    return relatives;
  }

  /** The place in the query of each shared pair's second word, in order. */
  #sharedPairs(wording: Wording): number[] {
    const codes = this.#codes;
    const places: number[] = [];
    for (let at = 2; at < wording.length; at += 2) {
      const first = wording[at - 2] ?? 0;
      const second = wording[at] ?? 0;
      if (!this.#sieve[first % SIEVE_SIZE] || !this.#sieve[second % SIEVE_SIZE]) continue;
      let place = codes.indexOf(second, 1);
      while (place > 0 && codes[place - 1] !== first) place = codes.indexOf(second, place + 1);
      if (place > 0 && !places.includes(place)) places.push(place);
    }
    return places.length > 1 ? places.sort((a, b) => a - b) : places;
  }

  #bestClause(wording: Wording): Phrase | undefined {
    let best: Phrase | undefined;
    let length = 0;
    let held: QueryTerm[] = [];
    for (let at = 0; at < wording.length; at += 2) {
      const code = wording[at] ?? 0;
      if (isSearched(code)) {
        const term = this.#lookUp(this.#byCode, code);
        if (term && held.includes(term)) continue;
        if (term) held.push(term);
        length++;
      } else if (code === 0) {
        const weight = held.length < 2 ? 0 : held.reduce((sum, { weight }) => sum + weight, 0);
        const points = CLAUSE_BONUS * weight * (held.length / length) ** 2;
        if (points > (best?.points ?? 0)) best = { phrase: held.map(({ word }) => word).join(" "), points };
        length = 0;
        if (held.length > 0) held = [];
      }
    }
    return best;
  }

  #note(terms: Map<number, QueryTerm>, number: number, term: QueryTerm): void {
    if (number === 0 || terms.has(number)) return;
    terms.set(number, term);
    this.#sieve[number % SIEVE_SIZE] = 1;
  }

  #lookUp(terms: Map<number, QueryTerm>, number: number): QueryTerm | undefined {
    return this.#sieve[number % SIEVE_SIZE] ? terms.get(number) : undefined;
  }
}
