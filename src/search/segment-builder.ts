import { isUnspaced, nameTerms, splitWords, termOf, termsOf, tokensOf, tokensOfWord } from "./analyze.js";
import type { SearchDocument } from "./document.js";
import { createPairFilter, hashPair, hashTerm } from "./pair-filter.js";
import { createPosting, type Postings, PostingsBuffer } from "./postings.js";

/** What one occurrence counts for in each field of typical length. */
const WEIGHT = { name: 2.5, summary: 1, prose: 0.13, code: 0.05 };

/**
 * BM25's length normalisation. The typical lengths are constants, not a library's averages, so a document's
 * postings never depend on the other documents and never need recomputing.
 */
const LENGTH = {
  name: { typical: 3, strength: 0.3 },
  summary: { typical: 28, strength: 0.5 },
  body: { typical: 900, strength: 0.8 },
};

/** BM25's k1: the weighted count at which a term has half its greatest impact. */
const SATURATION = 1.2;

/** Characters indexed. The rest of a longer field is not searched. */
const MAX_BODY = 100_000;
const MAX_SUMMARY = 10_000;
const MAX_NAME = 500;

const CODE_FENCE = /^ {0,8}```/m;

/** What the reranker needs to know about one document. */
export interface Profile {
  nameTerms: string[];
  pairs: Uint8Array;
}

interface Term {
  hash: number;
  postings: PostingsBuffer;
  /** Weighted counts in the document being added. */
  head: number;
  body: number;
}

/** Turns documents into posting lists, in memory. */
export class SegmentBuilder {
  /** The tokens of names and descriptions, which typos are corrected to. */
  readonly spellings = new Set<string>();
  documents = 0;
  readonly #terms = new Map<string, Term>();
  readonly #termsByWord = new Map<string, Term[]>();
  #counted: Term[] = [];
  #pairs: number[] = [];

  add(doc: number, document: SearchDocument): Profile {
    const name = document.name.slice(0, MAX_NAME);
    this.#countHead(name, summaryOf(document));
    this.#countBody(document.body.slice(0, MAX_BODY));
    for (const term of exactTerms(name, document)) this.#count(this.#term(term), "head", 1);

    for (const term of this.#counted) {
      const count = term.head + term.body;
      term.postings.push(createPosting(doc, count / (count + SATURATION), term.head > 0));
      term.head = term.body = 0;
    }
    const profile = { nameTerms: [...new Set(termsOf(name))], pairs: createPairFilter(this.#pairs) };
    this.#counted = [];
    this.#pairs = [];
    this.documents++;
    return profile;
  }

  /** In term order, which SQLite inserts fastest. */
  *lists(): Generator<[term: string, Postings]> {
    for (const text of [...this.#terms.keys()].sort()) yield [text, this.#term(text).postings.finish()];
  }

  #countHead(name: string, summary: string): void {
    const nameField = this.#read(name);
    const summaryField = this.#read(summary);
    const nameWeight = WEIGHT.name / lengthFactor(nameField.length, LENGTH.name);
    const summaryWeight = WEIGHT.summary / lengthFactor(summaryField.length, LENGTH.summary);
    for (const term of nameField) this.#count(term, "head", nameWeight);
    for (const term of summaryField) this.#count(term, "head", summaryWeight);

    for (const token of tokensOf(`${name} ${summary}`)) {
      // A query of one Chinese character has no pair to match, so heads are also indexed by character.
      if (isUnspaced(token)) for (const char of token) this.#count(this.#term(char), "head", WEIGHT.prose);
      else this.spellings.add(token);
    }
    for (const compound of compoundsOf(name)) this.#count(this.#term(compound), "head", WEIGHT.summary);
  }

  #countBody(body: string): void {
    const sections = body.split(CODE_FENCE).map((section) => this.#read(section));
    const length = sections.reduce((sum, section) => sum + section.length, 0);
    for (const [at, section] of sections.entries()) {
      const weight = (at % 2 === 0 ? WEIGHT.prose : WEIGHT.code) / lengthFactor(length, LENGTH.body);
      for (const term of section) this.#count(term, "body", weight);
    }
  }

  #count(term: Term, part: "head" | "body", weight: number): void {
    if (term.head + term.body === 0) this.#counted.push(term);
    if (part === "head") term.head += weight;
    else term.body += weight;
  }

  /** The terms of `text` in order. Notes each pair of neighbours on the way. */
  #read(text: string): Term[] {
    const terms: Term[] = [];
    let previous: Term | undefined;
    for (const word of splitWords(text)) {
      for (const term of this.#termsByWord.get(word) ?? this.#learn(word)) {
        if (previous) this.#pairs.push(hashPair(previous.hash, term.hash));
        terms.push(term);
        previous = term;
      }
    }
    return terms;
  }

  #learn(slice: string): Term[] {
    // V8 keeps a whole body alive for as long as one word sliced from it is.
    const word = slice.split("").join("");
    const terms = tokensOfWord(word).map((token) => this.#term(termOf(token)));
    this.#termsByWord.set(word, terms);
    return terms;
  }

  #term(text: string): Term {
    let term = this.#terms.get(text);
    if (!term) {
      term = { hash: hashTerm(text), postings: new PostingsBuffer(), head: 0, body: 0 };
      this.#terms.set(text, term);
    }
    return term;
  }
}

function summaryOf({ description, tags, aliases, category }: SearchDocument): string {
  return [description.slice(0, MAX_SUMMARY), ...tags, ...aliases, category]
    .join(" ")
    .slice(0, 2 * MAX_SUMMARY);
}

/** A tool also answers to `server/name`. Its server is among its aliases. */
function exactTerms(name: string, { kind, aliases }: SearchDocument): string[] {
  const qualified = kind === "tool" ? aliases.map((server) => nameTerms(`${server} ${name}`).loose) : [];
  return [...Object.values(nameTerms(name)), ...qualified];
}

/** Neighbouring words of a name as one, so that `websocket` finds `web-socket-client`. */
function compoundsOf(name: string): string[] {
  const words = splitWords(name.toLowerCase()).filter((word) => !isUnspaced(word));
  return words.slice(1).flatMap((word, at) => termsOf(words[at] + word));
}

function lengthFactor(length: number, { typical, strength }: { typical: number; strength: number }): number {
  return 1 - strength + (strength * length) / typical;
}
