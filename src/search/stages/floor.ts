// Stage 4: gives nothing when the best document does not answer the query, and drops those far behind it.

import { answersBriefQuestion, holdsKeywords, significanceOf } from "../chance.js";
import { confidenceOf } from "../confidence.js";
import type { Match, WordEvidence } from "../document.js";
import { findPosting, impactOf, isInHead } from "../postings.js";
import type { Query } from "../query.js";
import type { ScoredDocument } from "./score.js";

export interface Floor {
  /** What the best result needs in a large library. */
  significance: number;
  /** How fast that falls in a smaller one, where a wrong result is rare and costs little. */
  sizePower: number;
  /** Results end where the score falls below this share of the best. */
  shareOfBest: number;
}
export const WORD_FLOOR: Floor = { significance: 0.18, sizePower: 0.26, shareOfBest: 0.3 };
/** It falls faster, since in a tiny library a paraphrase that shares no word has only its meaning to go on. */
export const FUSED_FLOOR: Floor = { significance: 0.35, sizePower: 0.52, shareOfBest: 0.4 };

const LARGE_LIBRARY = 5000;
const LEAST_SIGNIFICANCE = 0.01;

export function* floor(query: Query, ranked: Iterable<ScoredDocument>, level: Floor): Generator<Match> {
  let best: ScoredDocument | undefined;
  for (const scored of ranked) {
    if (!best && !isAnswer(query, scored, level)) return;
    best ??= scored;
    const isFarBehind = scored.score < level.shareOfBest * best.score;
    if (isFarBehind && scored !== best && !scored.exact && !scored.isRecalled) return;
    yield matchOf(query, scored);
  }
}

function isAnswer(query: Query, best: ScoredDocument, level: Floor): boolean {
  return (best.confidence ?? significanceOf(query, best)) >= significanceNeeded(query, best, level);
}

export function significanceNeeded(query: Query, best: ScoredDocument, level: Floor): number {
  if (best.exact || best.isAnswer || best.isRecalled) return 0;
  if (holdsKeywords(query, best) || answersBriefQuestion(query, best.doc)) return 0;
  const size = Math.min(1, query.index.documents / LARGE_LIBRARY);
  return Math.max(LEAST_SIGNIFICANCE, level.significance * size ** level.sizePower);
}

function matchOf(query: Query, scored: ScoredDocument): Match {
  const { doc, score, exact, phrases, ruledOut, nameShare, similarity } = scored;
  return {
    doc,
    score,
    confidence: exact ? 1 : (scored.confidence ?? confidenceOf(query, scored)),
    evidence: { exact, words: wordsIn(query, scored), phrases, ruledOut, nameShare, similarity },
  };
}

function wordsIn({ terms }: Query, { doc, nameTerms, relatives }: ScoredDocument): WordEvidence[] {
  const words: WordEvidence[] = [];
  for (const { term, word, typed, postings, weight } of terms) {
    const posting = findPosting(postings, doc);
    if (posting === undefined) continue;
    const field = nameTerms.includes(term) ? "name" : isInHead(posting) ? "summary" : "body";
    words.push({ word, typed, field, points: weight * impactOf(posting) });
  }
  return [...words, ...relatives];
}
