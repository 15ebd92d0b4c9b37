// A posting says how much one document is about one term. It is 32 bits: the document number, a flag for
// "outside the body", and a 7-bit impact. A term's postings are in the order of their documents.

export type Postings = Uint32Array;

export const MAX_DOC = 2 ** 24 - 1;
const IN_HEAD = 0x80;
const MAX_IMPACT = 0x7f;

export const NO_POSTINGS: Postings = new Uint32Array(0);

export interface TermList {
  postings: Postings;
  /** See `countInHead`. It is stored, since counting would take as long as scoring. */
  inHead: number;
}

export const NO_LIST: TermList = { postings: NO_POSTINGS, inHead: 0 };

/** `impact` runs from 0 to 1. */
export function createPosting(doc: number, impact: number, inHead: boolean): number {
  return (doc << 8) | (inHead ? IN_HEAD : 0) | Math.max(1, Math.round(impact * MAX_IMPACT));
}

export function docOf(posting: number): number {
  return posting >>> 8;
}

export function impactOf(posting: number): number {
  return (posting & MAX_IMPACT) / MAX_IMPACT;
}

/** Whether the term is in the name, description, tags, aliases or category. */
export function isInHead(posting: number): boolean {
  return (posting & IN_HEAD) !== 0;
}

/** How many of the documents have the term outside the body. */
export function countInHead(postings: Postings): number {
  let count = 0;
  for (let at = 0; at < postings.length; at++) count += (postings[at] ?? 0) & IN_HEAD;
  return count / IN_HEAD;
}

export function findPosting(postings: Postings, doc: number): number | undefined {
  let low = 0;
  let high = postings.length - 1;
  while (low <= high) {
    const middle = (low + high) >>> 1;
    const posting = postings[middle] ?? 0;
    if (docOf(posting) === doc) return posting;
    if (docOf(posting) < doc) low = middle + 1;
    else high = middle - 1;
  }
  return undefined;
}

/** Adds `weight` times each posting's impact to its document's score. Searches spend their time here. */
export function accumulate(scores: Float32Array, postings: Postings, weight: number): void {
  const step = weight / MAX_IMPACT;
  for (let at = 0; at < postings.length; at++) {
    const posting = postings[at] ?? 0;
    scores[posting >>> 8] = (scores[posting >>> 8] ?? 0) + step * (posting & MAX_IMPACT);
  }
}

/** Joins lists that follow one another in document order, leaving out the documents flagged in `removed`. */
export function joinPostings(lists: Postings[], removed: Uint8Array): Postings {
  const joined = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
  let length = 0;
  for (const list of lists) {
    for (let at = 0; at < list.length; at++) {
      const posting = list[at] ?? 0;
      const doc = docOf(posting);
      if (doc >= removed.length || removed[doc] === 0) joined[length++] = posting;
    }
  }
  return joined.subarray(0, length);
}
