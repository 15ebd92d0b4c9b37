/** Reads `allowed-tools` in each of its spellings. What is unclear grants nothing. */

import { clip } from "../text.js";

export interface Grant {
  /** A tool's name, an MCP server as `mcp__server`, or a name with `*` in it. A lone `*` is every tool. */
  tool: string;
  /** Absent if any call is granted, as by `Bash` or `Bash(*)`. */
  pattern?: string;
  /** As the author spelled it. */
  text: string;
}

export interface GrantList {
  grants: Grant[];
  /** A sentence for each entry that could not be read. */
  problems: string[];
}

const MAX_GRANT_LENGTH = 1000;
const GRANT = /^([\p{L}\p{N}_*][\p{L}\p{N}_*.:/@ -]*)(?:\((.*)\))?$/su;
/** In a list, GitHub Copilot names a tool by its server's title, as in `Azure MCP/documentation`. */
const TITLED_TOOL = /^[\w -]+\/[\w*.-]+$/;

/** `value` is the key's value in the frontmatter: a string, a list of strings, or nothing. */
export function parseGrants(value: unknown): GrantList {
  const list: GrantList = { grants: [], problems: [] };
  const items: unknown[] = Array.isArray(value) ? value : [value ?? ""];
  const texts = items.filter((item) => typeof item === "string");
  if (texts.length < items.length) list.problems.push("An entry is not text, so it grants nothing.");

  // Joined again, because YAML cuts a flow list at the commas inside a pattern too.
  const source = texts.join(", ").trim();
  for (const words of splitPhrases(source.replace(/^\[(.*)\]$/s, "$1"))) {
    const phrase = words.join(" ");
    const entries = Array.isArray(value) && TITLED_TOOL.test(phrase) ? [phrase] : words;
    for (const entry of entries) {
      // Whoever writes `git *` does not mean every tool.
      const grant = entry === "*" && entries.length > 1 ? undefined : readGrant(entry);
      if (grant) list.grants.push(grant);
      else list.problems.push(`"${clip(entry, 80)}" is not Tool or Tool(pattern), so it grants nothing.`);
    }
  }
  return list;
}

/** Cuts at commas and line ends into phrases, and those at spaces into words, but never inside parentheses. */
function splitPhrases(source: string): string[][] {
  const phrases: string[][] = [];
  let words: string[] = [];
  let word = "";
  let depth = 0;
  let inComment = false;
  for (const [token] of source.matchAll(/\s+\(|\s+|[(),]|[^\s(),]+/g)) {
    const endsLine = token.includes("\n");
    inComment = !endsLine && (inComment || (word === "" && token.startsWith("#")));
    if (inComment) continue;
    // A space before "(" stays in the word: cut there, `Bash (git:*)` would grant all of Bash.
    if (token.endsWith("(")) depth++;
    if (token === ")" && depth > 0) depth--;
    if (depth > 0 || (token !== "," && token.trim() !== "")) {
      word += token;
      continue;
    }
    if (word) words.push(word);
    word = "";
    if (token === "," || endsLine) {
      phrases.push(words);
      words = [];
    }
  }
  return [...phrases, word ? [...words, word] : words];
}

function readGrant(entry: string): Grant | undefined {
  if (entry.length > MAX_GRANT_LENGTH) return undefined;
  const text = entry.replace(/^["'`]|["'`]$/g, "");
  const [, name, inner] = GRANT.exec(text) ?? [];
  const pattern = inner?.trim();
  if (name === undefined || pattern === "") return undefined;
  const tool = name.trim();
  return pattern === undefined || pattern === "*" ? { tool, text } : { tool, pattern, text };
}
