import type { RankOptions } from "../search/document.js";
import type { Embedder } from "./embedder.js";
import type { VectorIndex } from "./vector-index.js";

/** What one query means, as far as ranking needs to know. */
export interface Meaning {
  near(count: number, accept: RankOptions["accept"]): number[];
  /** About 0 for an unrelated document and 1 for the same text, whichever the model. */
  similarity(doc: number): number;
}

export interface Heading {
  name: string;
  description: string;
}

const NAME_WEIGHT = 0.5;

const UNRELATED = {
  queries: ["Why does bread go stale?", "Fix the failing payment test", "Plan a trip to the coast"],
  documents: ["Draws maps of the night sky.", "Counts the stitches of a knitting pattern."],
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

/**
 * A capability's vector. Its name is embedded apart, since it would be lost in a long description. Adding the
 * start of the body took four times as long and gained nothing.
 */
export async function embedHeading(
  embedder: Embedder,
  { name, description }: Heading,
): Promise<Float32Array> {
  const ofName = await embedder.document(name.replace(/(?<=[a-z])(?=[A-Z])|[-_]+/g, " "));
  if (description === "") return ofName;
  const ofDescription = await embedder.document(description);
  return ofDescription.map((value, at) => value + NAME_WEIGHT * (ofName[at] ?? 0));
}
