import { memoize } from "../memoize.js";
import { hasWord, termOf, termsOf } from "./analyze.js";
import type { Evidence, SearchDocument } from "./document.js";

const FIELDS = ["aliases", "category", "description", "name"] as const;
export type MatchedField = (typeof FIELDS)[number];

const termsOfWord = memoize(termsOf);

/** The fields that share a term with the query, in alphabetical order. `evidence` adds the corrected words. */
export function matchedFields(
  query: string,
  document: Pick<SearchDocument, MatchedField>,
  evidence?: Evidence,
): MatchedField[] {
  const inHead = evidence?.words.filter(({ field }) => field !== "body").map(({ word }) => termOf(word));
  const wanted = new Set(inHead ?? termsOf(query));
  const isWanted = (word: string) => termsOfWord(word).some((term) => wanted.has(term));
  return FIELDS.filter(
    (field) => (field === "name" && evidence?.exact) || hasWord(String(document[field]), isWanted),
  );
}
