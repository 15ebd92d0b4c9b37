// Stage 1: picks the few documents that are worth a close look.

import type { Meaning, RankOptions } from "../document.js";
import { accumulate, docOf } from "../postings.js";
import type { Query } from "../query.js";
import { topDocuments } from "../top-documents.js";

type Accept = RankOptions["accept"];

/** How many documents words and meaning each put forward at a time. */
const BATCH = 20;
/** The vector index compares only signs, which is rough, so it is asked for more than are kept. */
const ROUGHLY_NEAR = 100;

/** What the query's words earn in each document, by document number. */
export function wordPoints({ terms, index }: Query): Float32Array {
  const points = new Float32Array(index.lastDoc + 1);
  for (const { postings, weight } of terms) accumulate(points, postings, weight);
  return points;
}

/** Batches of documents, the most promising first, and none twice. The first starts with those that the query names. */
export function* gather(
  query: Query,
  points: Float32Array,
  { accept, meaning }: RankOptions,
): Generator<number[]> {
  const seen = new Set<number>();
  const isNew = (doc: number) => !seen.has(doc) && (accept?.(doc) ?? true);
  const named = [...query.named.written, ...query.named.loose].map(docOf);
  for (let depth = BATCH; ; depth *= 4) {
    const found = meaning
      ? [...topDocuments(points, BATCH, isNew), ...nearest(meaning, isNew)]
      : topDocuments(points, depth, accept);
    const batch = [...new Set([...named, ...found])].filter(isNew);
    if (batch.length === 0 && found.length < depth) return;
    for (const doc of batch) seen.add(doc);
    yield batch;
  }
}

function nearest(meaning: Meaning, accept: Accept): number[] {
  return meaning
    .near(ROUGHLY_NEAR, accept)
    .map((doc) => ({ doc, similarity: meaning.similarity(doc) }))
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, BATCH)
    .map(({ doc }) => doc);
}
