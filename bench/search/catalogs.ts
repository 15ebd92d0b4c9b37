import type { SearchDocument } from "../../src/search/text-index.js";
import { parseSkill } from "../../src/skill/parse.js";
import { type CorpusSkill, type CorpusTool, labelOf } from "../support/corpus.js";

export interface CatalogEntry {
  /** What the query sets call it. */
  label: string;
  source: string;
  document: SearchDocument;
}

/** The corpus's skills, parsed, with exact copies left out. */
export function skillCatalog(skills: Iterable<CorpusSkill>): CatalogEntry[] {
  const distinct = new Map(Array.from(skills, (skill) => [skill.text, skill]));
  return Array.from(distinct.values(), (skill) => {
    const { name, description, tags, body } = parseSkill(skill.text, skill.path);
    const document: SearchDocument = {
      kind: "skill",
      name,
      description,
      tags,
      aliases: [],
      category: "",
      body,
    };
    return { label: labelOf(skill), source: skill.source, document };
  });
}

export function toolCatalog(tools: CorpusTool[]): CatalogEntry[] {
  return tools.map(({ server, name, description, inputSchema }) => {
    const parameters = Object.entries<{ description?: string }>(Object(inputSchema?.properties));
    const body = parameters.map(([key, value]) => `${key} ${value.description ?? ""}`).join("\n");
    const document: SearchDocument = {
      kind: "tool",
      name,
      description: description ?? "",
      tags: [],
      aliases: [server],
      category: "",
      body,
    };
    return { label: `${server}/${name}`, source: server, document };
  });
}

export const SKILL_SETS = ["skills-model-labelled", "skill-evals", "skillsbench", "skillsbench-keywords"];
export const TOOL_SETS = ["metatool", "livemcpbench"] as const;
