import { termOf, termsOf } from "./analyze.js";
import type { Evidence, SearchDocument } from "./document.js";

const FIELDS = ["aliases", "category", "description", "name"] as const;
export type MatchedField = (typeof FIELDS)[number];

/** The fields that share a term with the query, in alphabetical order. `evidence` adds the corrected words. */
export function matchedFields(
  query: string,
  document: Pick<SearchDocument, MatchedField>,
  evidence?: Evidence,
): MatchedField[] {
  const wanted = new Set(evidence ? evidence.words.map(({ word }) => termOf(word)) : termsOf(query));
  return FIELDS.filter((field) => termsOf(String(document[field])).some((term) => wanted.has(term)));
}
