// Stage 2: adds what phrases, wording and the name earn to a document's word points, and takes off what is ruled out.

import type { Evidence, WordEvidence } from "../document.js";
import { hasPair } from "../pair-filter.js";
import { findPosting, isInHead } from "../postings.js";
import type { Query } from "../query.js";
import { usageOf } from "../rarity.js";
import type { Profile } from "../segment-builder.js";
import { Echoes } from "./echo.js";

/** A phrase earns this share of the weight of its lighter word. */
const PHRASE_BONUS = 0.3;
/** What a score is raised by when the query holds the whole name. */
const NAME_BONUS = 0.25;

/** A word that one side rules out costs this share of its weight. */
const PENALTY = { inDescription: 0.25, inQuery: 0.3 };

export interface ScoredDocument extends Omit<Evidence, "words"> {
  doc: number;
  score: number;
  nameTerms: string[];
  /** Words of the query that the description lacks, but has a relative of. */
  relatives: WordEvidence[];
  /** Set by a stage that knows more than the words do. The floor then goes by it too. */
  confidence?: number;
  /** Whether the query has an answer, whatever the confidence. */
  isAnswer?: boolean;
  /** Whether queries like this one led to it before. Its score understates that, so the floor keeps it. */
  isRecalled?: boolean;
}

/** Keeps the order of `docs`. */
export function score(query: Query, points: Float32Array, docs: number[]): ScoredDocument[] {
  const asked = new Set(query.terms.map(({ term }) => term));
  const profiles = query.reader.profiles(docs);
  const echoes = new Echoes(query);
  const scored: ScoredDocument[] = [];
  for (const [at, doc] of docs.entries()) {
    const profile = profiles[at];
    if (!profile) continue;
    const { nameTerms, pairs, wording } = profile;
    const phrases = phrasesIn(query, doc, pairs);
    echoes.addPhrases(wording, phrases);
    const relatives = echoes.relativesIn(doc, wording);
    const exact = findPosting(query.named.loose, doc) !== undefined;
    const nameShare = exact ? 1 : shareOfName(nameTerms, asked);
    const ruledOut = conflictsOf(query, doc, profile);
    const sum = Math.max(0, (points[doc] ?? 0) + sumOf(relatives) + sumOf(phrases) + sumOf(ruledOut));
    const raised = sum * (1 + NAME_BONUS * nameShare ** 2);
    scored.push({ doc, score: raised, exact, phrases, ruledOut, nameShare, nameTerms, relatives });
  }
  return scored;
}

function sumOf(parts: { points: number }[]): number {
  return parts.reduce((sum, { points }) => sum + points, 0);
}

function conflictsOf({ terms, refused }: Query, doc: number, { ruledOut }: Profile): Evidence["ruledOut"] {
  const conflicts: Evidence["ruledOut"] = [];
  for (const { term, word, weight } of terms) {
    if (ruledOut.includes(term)) conflicts.push({ word, points: -PENALTY.inDescription * weight });
  }
  for (const { word, weight, postings } of refused) {
    if (isInHead(findPosting(postings, doc) ?? 0))
      conflicts.push({ word, points: -PENALTY.inQuery * weight });
  }
  return conflicts;
}

function phrasesIn({ phrases }: Query, doc: number, pairs: Uint8Array): Evidence["phrases"] {
  const found: Evidence["phrases"] = [];
  for (const { first, second, hash } of phrases) {
    if (hasPair(pairs, hash) && findPosting(first.postings, doc) && findPosting(second.postings, doc))
      found.push({
        phrase: `${first.word} ${second.word}`,
        points: PHRASE_BONUS * Math.min(first.weight, second.weight),
      });
  }
  return found;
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
