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

/** The words of the library's names and descriptions that are the fewest edits away from `word`. */
export function nearestSpellings(reader: IndexReader, word: string): string[] {
  const limit = word.length >= LONG_WORD ? 2 : 1;
  // First letters are seldom mistyped, except by swapping them with the second.
  const candidates = [
    ...reader.spellings(word.charAt(0), word.length - limit, word.length + MAX_COMPLETION),
    ...reader.spellings(word.charAt(1), word.length, word.length),
  ];
  const scored = candidates
    .map((candidate) => ({ candidate, edits: editsBetween(word, candidate, limit) }))
    .filter(({ edits }) => edits <= limit);
  const fewest = Math.min(...scored.map(({ edits }) => edits));
  const nearest = scored.filter(({ edits }) => edits === fewest).map(({ candidate }) => candidate);
  // Longest first, since a letter is more often dropped than added.
  nearest.sort((a, b) => b.length - a.length);
  return nearest.length > 0 ? nearest : candidates.filter((candidate) => candidate.startsWith(word));
}

/** Levenshtein distance, with one swap of neighbouring letters counted as a single edit. */
function editsBetween(word: string, candidate: string, limit: number): number {
  if (candidate.length > word.length + limit) return Number.POSITIVE_INFINITY;
  const plain = distance(word, candidate);
  if (plain < 2 || plain > limit + 1) return plain;
  const swapped = Array.from(word.slice(1), (letter, at) =>
    distance(word.slice(0, at) + letter + word.charAt(at) + word.slice(at + 2), candidate),
  );
  return Math.min(plain, 1 + Math.min(...swapped));
}
