import type { RankOptions } from "../search/document.js";
import type { Embedder } from "./embedder.js";
import type { VectorIndex } from "./vector-index.js";

/** What one query means, as far as ranking needs to know. */
export interface Meaning {
  near(count: number, accept: RankOptions["accept"]): number[];
  /** About 0 for an unrelated document and 1 for the same text, whichever the model. */
  similarity(doc: number): number;
}

const UNRELATED = {
  queries: ["Why does bread go stale?", "Fix the failing payment test", "Plan a trip to the coast"],
  documents: ["star charts: Draws maps of the night sky.", "knitting: Counts stitches for a pattern."],
};

export function meaningOf(query: Float32Array, index: VectorIndex, baseline: number): Meaning {
  return {
    near: (count, accept) => index.near(query, count, accept),
    similarity: (doc) => (index.cosine(query, doc) - baseline) / (1 - baseline),
  };
}

/** The cosine of texts that have nothing in common: near 0 for some models, over 0.7 for others. */
export async function baselineOf(embedder: Embedder): Promise<number> {
  const queries = await Promise.all(UNRELATED.queries.map((text) => embedder.query(text)));
  const documents = await Promise.all(UNRELATED.documents.map((text) => embedder.document(text)));
  const cosines = queries.flatMap((query) =>
    documents.map((document) => query.reduce((sum, value, at) => sum + value * (document[at] ?? 0), 0)),
  );
  return cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
}

/** What is embedded of a capability. Adding the start of the body took four times as long and gained nothing. */
export function textToEmbed({ name, description }: { name: string; description: string }): string {
  return `${name.replace(/(?<=[a-z])(?=[A-Z])|[-_]+/g, " ")}: ${description}`;
}
