import { termsOf } from "./analyze.js";
import type { SearchDocument } from "./document.js";

const FIELDS = ["aliases", "category", "description", "name"] as const;
export type MatchedField = (typeof FIELDS)[number];

/** The fields that share a term with the query, in alphabetical order. */
export function matchedFields(query: string, document: Pick<SearchDocument, MatchedField>): MatchedField[] {
  const wanted = new Set(termsOf(query));
  return FIELDS.filter((field) => termsOf(String(document[field])).some((term) => wanted.has(term)));
}
