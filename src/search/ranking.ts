import { confidenceOf, type Floor, floorIn, holdsKeywords, type Signals, signalsOf } from "./confidence.js";
import type { Evidence, Match, RankOptions, WordEvidence } from "./document.js";
import type { IndexReader } from "./index-reader.js";
import { hasPair } from "./pair-filter.js";
import { accumulate, docOf, findPosting, impactOf, isInHead } from "./postings.js";
import { type Query, readQuery } from "./query.js";
import type { QueryTerm } from "./query-terms.js";
import { usageOf } from "./rarity.js";
import type { Profile } from "./segment-builder.js";

/** A phrase earns this share of the weight of its lighter word. */
const PHRASE_BONUS = 0.35;
/** What a score is raised by when the query holds the whole name. */
const NAME_BONUS = 0.25;

/** A document with its final score. */
export interface Candidate extends Omit<Evidence, "words"> {
  doc: number;
  score: number;
  nameTerms: string[];
}

/** One query against the index: every document is scored by its words, and a few are looked at closely. */
export class Ranking {
  /** How many the index holds. */
  readonly documents: number;
  readonly #reader: IndexReader;
  readonly #query: Query;
  readonly #scores: Float32Array;
  readonly #asked: Set<string>;

  constructor(reader: IndexReader, text: string) {
    const state = reader.state();
    this.#reader = reader;
    this.documents = state.documents;
    this.#query = readQuery(text, reader, state);
    this.#asked = new Set(this.#query.terms.map(({ term }) => term));
    this.#scores = new Float32Array(state.lastDoc + 1);
    for (const { postings, weight } of this.#query.terms) accumulate(this.#scores, postings, weight);
  }

  /** The documents whose name is the query, those that spell it the same way first. */
  named(): number[] {
    const { written, loose } = this.#query.named;
    return [...new Set([...written, ...loose].map(docOf))];
  }

  /** The `count` documents that score best by their words alone, best first. */
  best(count: number, accept: RankOptions["accept"]): number[] {
    return topDocuments(this.#scores, count, accept);
  }

  /** Adds what phrases and names earn. Keeps the order of `docs`. */
  rescore(docs: number[]): Candidate[] {
    const profiles = this.#reader.profiles(docs);
    const candidates: Candidate[] = [];
    for (const [at, doc] of docs.entries()) {
      const profile = profiles[at];
      if (profile) candidates.push(this.#candidate(doc, profile));
    }
    return candidates;
  }

  match(candidate: Candidate): Match {
    const { doc, score, exact, phrases, nameShare, nameTerms } = candidate;
    const words = this.#query.terms
      .map((term) => wordEvidence(term, doc, nameTerms))
      .filter((word) => word !== undefined);
    return {
      doc,
      score,
      confidence: this.confidence(candidate),
      evidence: { exact, words, phrases, nameShare },
    };
  }

  /** Whether the query has an answer, given its best match. */
  isAnsweredBy({ doc, confidence }: Match, floor: Floor): boolean {
    return confidence >= floorIn(this.documents, floor) || this.holdsKeywords(doc);
  }

  holdsKeywords(doc: number): boolean {
    return holdsKeywords(this.#query, doc);
  }

  /** Whether any word of the query is in the document's name or summary. */
  isAbout(doc: number): boolean {
    return this.#query.terms.some(({ postings }) => isInHead(findPosting(postings, doc) ?? 0));
  }

  confidence(candidate: Candidate): number {
    return candidate.exact ? 1 : confidenceOf(this.signals(candidate));
  }

  signals(candidate: Candidate): Signals {
    return signalsOf(this.#query, candidate, this.documents);
  }

  #candidate(doc: number, { nameTerms, pairs }: Profile): Candidate {
    const has = ({ postings }: QueryTerm) => findPosting(postings, doc) !== undefined;
    const phrases = this.#query.phrases
      .filter(({ first, second, hash }) => hasPair(pairs, hash) && has(first) && has(second))
      .map(({ first, second }) => ({
        phrase: `${first.word} ${second.word}`,
        points: PHRASE_BONUS * Math.min(first.weight, second.weight),
      }));
    const exact = findPosting(this.#query.named.loose, doc) !== undefined;
    const nameShare = exact ? 1 : shareOfName(nameTerms, this.#asked);
    const points = phrases.reduce((sum, phrase) => sum + phrase.points, this.#scores[doc] ?? 0);
    return { doc, score: points * (1 + NAME_BONUS * nameShare ** 2), exact, phrases, nameShare, nameTerms };
  }
}

/** The indexes of the `count` highest positive scores, highest first. Of equals, the lower index wins. */
export function topDocuments(scores: Float32Array, count: number, accept: RankOptions["accept"]): number[] {
  const top: number[] = [];
  let least = 0;
  for (let doc = 0; doc < scores.length; doc++) {
    const score = scores[doc] ?? 0;
    if (score <= least || (accept && !accept(doc))) continue;
    let at = Math.min(top.length, count - 1);
    for (; at > 0 && (scores[top[at - 1] ?? 0] ?? 0) < score; at--) top[at] = top[at - 1] ?? 0;
    top[at] = doc;
    if (top.length === count) least = scores[top[count - 1] ?? 0] ?? 0;
  }
  return top;
}

/** Rare words count for more: `azure-blob-guide` is mostly `blob`. */
function shareOfName(nameTerms: string[], asked: Set<string>): number {
  if (!nameTerms.some((term) => asked.has(term))) return 0;
  let held = 0;
  let whole = 0;
  for (const term of nameTerms) {
    const weight = Math.log(2 / usageOf(term).share);
    whole += weight;
    if (asked.has(term)) held += weight;
  }
  return held / whole;
}

function wordEvidence(queried: QueryTerm, doc: number, nameTerms: string[]): WordEvidence | undefined {
  const { term, word, typed, postings, weight } = queried;
  const posting = findPosting(postings, doc);
  if (posting === undefined) return undefined;
  const field = nameTerms.includes(term) ? "name" : isInHead(posting) ? "summary" : "body";
  return { word, typed, field, points: weight * impactOf(posting) };
}
