import type { SearchDocument } from "../../src/search/text-index.js";
import { parseSkill } from "../../src/skill/parse.js";
import { labelOf, readSkills } from "../support/corpus.js";

export interface CatalogEntry {
  /** What the query sets call it. */
  label: string;
  source: string;
  document: SearchDocument;
}

/** The corpus's skills, parsed, with exact copies left out. */
export function skillCatalog(corpus: string): CatalogEntry[] {
  const distinct = new Map(readSkills(corpus).map((skill) => [skill.text, skill]));
  return Array.from(distinct.values(), (skill) => {
    const { name, description, tags, body } = parseSkill(skill.text, skill.path);
    const document = { kind: "skill", name, description, tags, aliases: [], category: "", body } as const;
    return { label: labelOf(skill), source: skill.source, document: { ...document, aliases: [] } };
  });
}
