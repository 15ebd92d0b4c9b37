import { isForeign, splitWords } from "../analyze.js";
import type { Meaning } from "../document.js";
import type { Embedder } from "./embedder.js";
import { cosineOf, type VectorIndex } from "./vector-index.js";

export interface Heading {
  name: string;
  description: string;
}

const NAME_WEIGHT = 0.5;

const UNRELATED = {
  queries: ["Why does bread go stale?", "Fix the failing payment test", "Plan a trip to the coast"],
  documents: ["Draws maps of the night sky.", "Counts the stitches of a knitting pattern."],
};

/** One sentence in English and in Chinese. */
const TRANSLATION = ["The weather is very cold today.", "今天天气很冷。"] as const;
const MIN_TRANSLATION_SIMILARITY = 0.5;

/** A query counts as being in another language when this share of its words give that away. */
const FOREIGN_SHARE = 0.2;

/** What a few sentences show about a model. */
export interface Calibration {
  /** The cosine of texts that have nothing in common: near 0 for some models, over 0.7 for others. */
  baseline: number;
  isMultilingual: boolean;
}

export async function calibrate(embedder: Embedder): Promise<Calibration> {
  const queries = await Promise.all(UNRELATED.queries.map((text) => embedder.query(text)));
  const documents = await Promise.all(UNRELATED.documents.map((text) => embedder.document(text)));
  const cosines = queries.flatMap((query) => documents.map((document) => dot(query, document)));
  const baseline = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  const translated = dot(await embedder.document(TRANSLATION[0]), await embedder.query(TRANSLATION[1]));
  return { baseline, isMultilingual: similarityOf(translated, baseline) >= MIN_TRANSLATION_SIMILARITY };
}

/** To an English model, a query in another language resembles every text in that language. */
export function understands({ isMultilingual }: Calibration, query: string): boolean {
  if (isMultilingual) return true;
  const words = splitWords(query);
  return words.filter(isForeign).length < FOREIGN_SHARE * words.length;
}

export function meaningOf(query: Float32Array, index: VectorIndex, { baseline }: Calibration): Meaning {
  return {
    near: (count, accept) => index.near(query, count, accept),
    similarity: (doc) => similarityOf(index.cosine(query, doc), baseline),
    similarityTo: (vector) => similarityOf(cosineOf(query, vector), baseline),
  };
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

function similarityOf(cosine: number, baseline: number): number {
  return (cosine - baseline) / (1 - baseline);
}

function dot(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);
}
