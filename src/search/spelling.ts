import { distance } from "fastest-levenshtein";
import type { IndexReader } from "./index-reader.js";

const MIN_LENGTH = 4;
/** From this length on, a word may be two edits away. */
const LONG_WORD = 8;
/** A word may also be the start of one that is at most this much longer: `kuber`, `terraf`. */
const MAX_COMPLETION = 6;

export function mayBeTypo(word: string): boolean {
  return word.length >= MIN_LENGTH && !/\d/.test(word);
}

/** What `word` may have been meant as: the nearest words of the library's names and descriptions. */
export function nearestSpellings(reader: IndexReader, word: string): string[] {
  const candidates = reader.spellings(word.charAt(0));
  let fewest = word.length >= LONG_WORD ? 2 : 1;
  let nearest: string[] = [];
  for (const candidate of candidates) {
    const edits = editsBetween(word, candidate, fewest);
    if (edits < fewest) [fewest, nearest] = [edits, []];
    if (edits === fewest) nearest.push(candidate);
  }
  // Longest first, since a letter is more often dropped than added.
  if (nearest.length > 0) return nearest.sort((a, b) => b.length - a.length);
  const isCompletion = (candidate: string) =>
    candidate.startsWith(word) && candidate.length <= word.length + MAX_COMPLETION;
  // First letters are seldom mistyped, except by swapping them with the second.
  return [swap(word, 0), ...candidates.filter(isCompletion)];
}

/** Levenshtein distance, with one swap of neighbouring letters counted as a single edit. Exact up to `limit`. */
function editsBetween(word: string, candidate: string, limit: number): number {
  if (Math.abs(candidate.length - word.length) > limit) return Number.POSITIVE_INFINITY;
  const plain = distance(word, candidate);
  if (plain < 2 || plain > limit + 1) return plain;
  const afterSwaps = Array.from({ length: word.length - 1 }, (_, at) => distance(swap(word, at), candidate));
  return Math.min(plain, 1 + Math.min(...afterSwaps));
}

function swap(word: string, at: number): string {
  return word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);
}
