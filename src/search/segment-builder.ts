import {
  hasUnspaced,
  isUnspaced,
  nameTerms,
  splitWords,
  termsOf,
  tokensOf,
  tokensOfWord,
} from "./analyze.js";
import type { SearchDocument } from "./document.js";
import { IntList } from "./int-list.js";
import { readDescription } from "./negation.js";
import { addPair, createPairFilter, hashPair } from "./pair-filter.js";
import { createPosting, type Postings } from "./postings.js";
import { sectionsOf } from "./sections.js";
import { Vocabulary } from "./vocabulary.js";
import { type Wording, wordingOf } from "./wording.js";

/** What one occurrence counts for in each field of typical length. */
const WEIGHT = { name: 2.6, summary: 1, use: 0.4, heading: 0.25, prose: 0.12, code: 0.07 };

/**
 * BM25's length normalisation. The typical lengths are constants, not a library's averages, so a document's
 * postings never depend on the other documents and never need recomputing.
 */
const LENGTH = {
  name: { typical: 3, strength: 0.3 },
  summary: { typical: 28, strength: 0.5 },
  body: { typical: 900, strength: 0.85 },
  /** A field of their own, so that many reference pages do not thin out the body. */
  headings: { typical: 200, strength: 0.5 },
};

/** BM25's k1: the weighted count at which a term has half its greatest impact. */
const SATURATION = 0.9;

/** Characters indexed. The rest of a longer field is not searched. */
const MAX_BODY = 100_000;
const MAX_SUMMARY = 10_000;
const MAX_NAME = 500;

/** What the score stage needs to know about one document. */
export interface Profile {
  nameTerms: string[];
  /** The terms that its name and summary have only in an exclusion. */
  ruledOut: string[];
  pairs: Uint8Array;
  wording: Wording;
}

/** The posting lists of some documents. It is plain data, so that it can come from another thread. */
export interface Segment {
  /** In order, which SQLite inserts fastest. */
  terms: string[];
  /** Each term's list, one after the other. */
  postings: Postings;
  /** Where each term's list ends. */
  ends: Int32Array;
  /** The tokens of names and summaries, which typos are corrected to. */
  spellings: string[];
}

export type Profiles = [doc: number, Profile][];

export interface Builder {
  /** Gives the profiles that are ready: this document's, or from a builder that works in batches, earlier ones. */
  add(doc: number, document: SearchDocument): Profiles;
  finish(): { profiles: Profiles; segment: Segment };
}

/** The terms of one stretch of text, as a range of the document's. */
interface Span {
  from: number;
  to: number;
  weight: number;
}

/** Turns documents into posting lists, in memory. */
export class SegmentBuilder implements Builder {
  readonly #vocabulary = new Vocabulary();
  readonly #headWords = new Set<string>();
  /** Every posting so far and its term, in the order of their documents. */
  readonly #postings = new IntList();
  readonly #postedTerms = new IntList();
  /** Of the document being added: its terms in order, their weighted counts by number, and those that have one. */
  readonly #terms = new IntList();
  #counts = new Float32Array(1024);
  readonly #counted = new IntList();

  add(doc: number, document: SearchDocument): Profiles {
    this.#terms.length = 0;
    const name = document.name.slice(0, MAX_NAME);
    const description = readDescription(document.description.slice(0, MAX_SUMMARY));
    const summary = summaryOf(description.wanted, document);
    const nameSpan = this.#read(name, WEIGHT.name);
    const head = [
      ...scaled([nameSpan], LENGTH.name),
      ...scaled([this.#read(summary, WEIGHT.summary)], LENGTH.summary),
    ];
    const body = this.#readBody(document);

    this.#count([...head, ...this.#headExtras(name, summary, document)]);
    const headTerms = this.#counted.length;
    const ruledOut = termsOf(description.ruledOut).filter(
      (term) => !this.#counts[this.#vocabulary.numberOf(term)],
    );
    this.#count(body);
    this.#post(doc, headTerms);
    const profile = {
      nameTerms: [...new Set(termsOf(name))],
      ruledOut: [...new Set(ruledOut)],
      pairs: this.#pairsIn([...head, ...body]),
      wording: wordingOf(name, description.wanted),
    };
    return [[doc, profile]];
  }

  finish(): { profiles: Profiles; segment: Segment } {
    const terms = this.#vocabulary.terms.toSorted();
    const places = new Int32Array(terms.length);
    for (const [place, term] of terms.entries()) places[this.#vocabulary.numberOf(term)] = place;
    const posted = this.#postedTerms.values();
    for (let at = 0; at < posted.length; at++) posted[at] = places[posted[at] ?? 0] ?? 0;
    const tokens = [...this.#headWords].filter((word) => !isUnspaced(word)).flatMap(tokensOfWord);
    const spellings = [...new Set(tokens)].sort();
    return {
      profiles: [],
      segment: { terms, spellings, ...sortByTerm(this.#postings.values(), posted, terms.length) },
    };
  }

  #readBody({ body, headings = [] }: SearchDocument): Span[] {
    const text = body.slice(0, MAX_BODY);
    const sections = sectionsOf(text).map(({ kind, start, end }) =>
      this.#read(text, WEIGHT[kind], start, end),
    );
    const ofPages = headings.map((heading) => this.#read(heading, WEIGHT.heading));
    return [...scaled(sections, LENGTH.body), ...scaled(ofPages, LENGTH.headings)];
  }

  /** The terms that find a head, though they are not its words. */
  #headExtras(name: string, summary: string, document: SearchDocument): Span[] {
    const head = `${name} ${summary}`;
    for (const word of splitWords(head)) this.#headWords.add(word);
    // A query of one Chinese character has no pair to match, so heads are also indexed by character.
    const characters = hasUnspaced(head) ? [...tokensOf(head).filter(isUnspaced).join("")] : [];
    return [
      this.#list(compoundsOf(name), WEIGHT.summary),
      this.#list(characters, WEIGHT.prose),
      this.#list(exactTerms(name, document), 1),
    ];
  }

  #read(text: string, weight: number, start?: number, end?: number): Span {
    const from = this.#terms.length;
    this.#vocabulary.read(text, this.#terms, start, end);
    return { from, to: this.#terms.length, weight };
  }

  #list(terms: string[], weight: number): Span {
    const from = this.#terms.length;
    for (const term of terms) this.#terms.push(this.#vocabulary.numberOf(term));
    return { from, to: this.#terms.length, weight };
  }

  #count(spans: Span[]): void {
    const known = this.#vocabulary.terms.length;
    if (this.#counts.length < known) {
      const larger = new Float32Array(2 * known);
      larger.set(this.#counts);
      this.#counts = larger;
    }
    const counts = this.#counts;
    const terms = this.#terms.items;
    for (const { from, to, weight } of spans) {
      for (let at = from; at < to; at++) {
        const term = terms[at] ?? 0;
        const count = counts[term] ?? 0;
        if (count === 0) this.#counted.push(term);
        counts[term] = count + weight;
      }
    }
  }

  /** The first `headTerms` of the counted terms are those outside the body. */
  #post(doc: number, headTerms: number): void {
    for (let at = 0; at < this.#counted.length; at++) {
      const term = this.#counted.items[at] ?? 0;
      const count = this.#counts[term] ?? 0;
      this.#postedTerms.push(term);
      this.#postings.push(createPosting(doc, count / (count + SATURATION), at < headTerms));
      this.#counts[term] = 0;
    }
    this.#counted.length = 0;
  }

  /** A filter of the terms that stand side by side within a span. */
  #pairsIn(spans: Span[]): Uint8Array {
    const filter = createPairFilter(spans.reduce((sum, { from, to }) => sum + Math.max(0, to - from - 1), 0));
    const hashes = this.#vocabulary.hashes.items;
    const terms = this.#terms.items;
    for (const { from, to } of spans) {
      for (let at = from + 1; at < to; at++)
        addPair(filter, hashPair(hashes[terms[at - 1] ?? 0] ?? 0, hashes[terms[at] ?? 0] ?? 0));
    }
    return filter;
  }
}

/** A counting sort, which keeps each term's postings in order.  */
function sortByTerm(postings: Int32Array, terms: Int32Array, termCount: number) {
  const next = new Int32Array(termCount + 1);
  for (let at = 0; at < terms.length; at++) {
    const after = (terms[at] ?? 0) + 1;
    next[after] = (next[after] ?? 0) + 1;
  }
  for (let term = 1; term < termCount; term++) next[term] = (next[term] ?? 0) + (next[term - 1] ?? 0);
  const sorted = new Uint32Array(postings.length);
  for (let at = 0; at < terms.length; at++) {
    const term = terms[at] ?? 0;
    const place = next[term] ?? 0;
    sorted[place] = postings[at] ?? 0;
    next[term] = place + 1;
  }
  return { postings: sorted, ends: next };
}

function summaryOf(description: string, { tags, aliases, category }: SearchDocument): string {
  return [description, ...tags, ...aliases, category].join(" ").slice(0, 2 * MAX_SUMMARY);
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

/** Lowers the weights of a field that is longer than is typical, and raises those of a shorter one. */
function scaled(field: Span[], { typical, strength }: { typical: number; strength: number }): Span[] {
  const length = field.reduce((sum, { from, to }) => sum + to - from, 0);
  for (const span of field) span.weight /= 1 - strength + (strength * length) / typical;
  return field;
}
