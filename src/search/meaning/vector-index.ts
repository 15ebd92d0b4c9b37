import type { RankOptions } from "../document.js";
import { topDocuments } from "../top-documents.js";

/**
 * Finds the vectors nearest a query's. Comparing every one in full would take longer than embedding the
 * query, so a first pass compares only signs, 32 dimensions at a time.
 */
export class VectorIndex {
  private readonly docs: number[];
  /** Signs are taken from here, since a model's vectors all lean the same way. */
  private readonly centre: Float32Array;
  private readonly words: number;
  private readonly signs: Int32Array;
  private readonly agreement: Float32Array;

  constructor(private readonly vectors: Map<number, Int8Array>) {
    const all = [...vectors.values()];
    this.docs = [...vectors.keys()];
    this.centre = centreOf(all);
    this.words = Math.ceil(this.centre.length / 32);
    this.signs = new Int32Array(all.length * this.words);
    this.agreement = new Float32Array(all.length);
    for (const [row, vector] of all.entries())
      this.signs.set(this.signsOf(vector, lengthOf(vector)), row * this.words);
  }

  /** About the `count` nearest documents, to be ordered by `cosine`. */
  near(query: Float32Array, count: number, accept: RankOptions["accept"]): number[] {
    const { docs, words, signs, agreement } = this;
    const wanted = this.signsOf(query, 1);
    for (let row = 0, at = 0; row < docs.length; row++) {
      let differing = 0;
      for (let word = 0; word < words; word++)
        differing += countBits((signs[at++] ?? 0) ^ (wanted[word] ?? 0));
      agreement[row] = 1 + 32 * words - differing;
    }
    const rows = topDocuments(agreement, count, accept && ((row) => accept(docs[row] ?? 0)));
    return rows.map((row) => docs[row] ?? 0);
  }

  cosine(query: Float32Array, doc: number): number {
    const vector = this.vectors.get(doc);
    return vector ? cosineOf(query, vector) : 0;
  }

  private signsOf(vector: Int8Array | Float32Array, length: number): Int32Array {
    const signs = new Int32Array(this.words);
    for (let at = 0; at < this.centre.length; at++) {
      const isAbove = (vector[at] ?? 0) > (this.centre[at] ?? 0) * length;
      signs[at >>> 5] = (signs[at >>> 5] ?? 0) | (Number(isAbove) << (at & 31));
    }
    return signs;
  }
}

/** `query` has length 1. */
export function cosineOf(query: Float32Array, vector: Int8Array): number {
  let product = 0;
  let squares = 0;
  for (let at = 0; at < vector.length; at++) {
    const value = vector[at] ?? 0;
    product += value * (query[at] ?? 0);
    squares += value * value;
  }
  return product / (Math.sqrt(squares) || 1);
}

function centreOf(vectors: Int8Array[]): Float32Array {
  const centre = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) {
    const scale = 1 / (lengthOf(vector) * vectors.length);
    for (let at = 0; at < centre.length; at++) centre[at] = (centre[at] ?? 0) + (vector[at] ?? 0) * scale;
  }
  return centre;
}

function lengthOf(vector: Int8Array): number {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += (vector[at] ?? 0) * (vector[at] ?? 0);
  return Math.sqrt(squares) || 1;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
