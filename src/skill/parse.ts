import { basename, dirname } from "node:path";
import { sha256 } from "../disk/hash.js";
import { decodeText, readRegularFile } from "../disk/read.js";
import type { Diagnostic } from "../errors.js";
import { clip, collapseSpace } from "../text.js";
import { isSkillFileName } from "./files.js";
import { type HeaderEntry, type ReportProblem, readHeader } from "./parse-header.js";
import { readValue, typedText } from "./parse-values.js";

export { isSkillFileName };

export const MAX_SKILL_BYTES = 8 * 1024 * 1024;
const MAX_NAME_LENGTH = 200;

export interface ParsedSkill {
  /** From the frontmatter, else from the folder or flat file. */
  name: string;
  /** On one line; empty if the skill has none. */
  description: string;
  version: string | null;
  tags: string[];
  compatibleAgents: string[];
  requirements: string[];
  /** The MCP servers that the skill says it needs, in `metadata.mcp-server`. */
  mcpServers: string[];
  /** Every key as YAML reads it, or as typed where YAML cannot. Absent if the file has no frontmatter. */
  frontmatter: Record<string, unknown> | undefined;
  keyLines: Map<string, number>;
  /** With LF line endings. */
  body: string;
  bodyLine: number;
  diagnostics: Diagnostic[];
}

/** The revision of a skill covers the bytes of its main file alone. */
export function revisionOf(bytes: Uint8Array): string {
  return `sha256:${sha256(bytes)}`;
}

export function readSkillBytes(path: string): Buffer {
  return readRegularFile(path, MAX_SKILL_BYTES);
}

export function readSkill(path: string): ParsedSkill {
  return parseSkill(readSkillBytes(path), path);
}

/** Reads a `SKILL.md` or flat skill as its author meant it. Never throws: each repair is a diagnostic. */
export function parseSkill(content: Uint8Array | string, path: string): ParsedSkill {
  const diagnostics: Diagnostic[] = [];
  const report: ReportProblem = (code, line, detail, hint) => {
    diagnostics.push({ level: "warning", code, path, line, detail, hint });
  };
  const text = textWithLf(content);
  const header = readHeader(text, report);
  const fields = readFields(header?.entries ?? [], report);
  const name = clip(textOf(fields.get("name"), report), MAX_NAME_LENGTH);
  const description = textOf(fields.get("description"), report);

  if (!header) {
    report(
      "NO_FRONTMATTER",
      1,
      "The file has no frontmatter.",
      "Begin it with a name and a description between --- lines.",
    );
  } else {
    if (!name) report("MISSING_NAME", 1, "The skill has no name, so its path gave one.", "Add a name.");
    if (!description)
      report(
        "MISSING_DESCRIPTION",
        1,
        "The skill has no description.",
        "Say what it does and when to use it.",
      );
    if (/^\n*---\n(?:name|description):/.test(header.body)) {
      report(
        "SECOND_FRONTMATTER",
        header.bodyLine,
        "A second frontmatter block was read as body text.",
        "Merge the two.",
      );
    }
  }
  if (/[\ufffd\0]/.test(name + description)) {
    report(
      "INVALID_ENCODING",
      1,
      "The frontmatter holds bytes that are not UTF-8 text.",
      "Save the file as UTF-8.",
    );
  }

  const metadata = Object(fields.get("metadata")?.value) as Record<string, unknown>;
  const listed = (...keys: string[]) =>
    listOf(keys.map((key) => fields.get(key)?.value ?? metadata[key]).find(Boolean));
  return {
    name: name || nameFromPath(path),
    description,
    version: versionOf(fields, metadata.version),
    tags: listed("tags"),
    compatibleAgents: listed("compatible_agents", "agents"),
    requirements: listed("requirements", "requires"),
    mcpServers: listOf(metadata["mcp-server"]),
    frontmatter: header && Object.fromEntries([...fields].map(([key, field]) => [key, field.value])),
    keyLines: new Map([...fields].map(([key, field]) => [key, field.line])),
    body: header?.body ?? text,
    bodyLine: header?.bodyLine ?? 1,
    diagnostics,
  };
}

/** The name that `parseSkill` gives, without the cost of reading the other values. */
export function skillName(content: Uint8Array, path: string): string {
  const entries = readHeader(textWithLf(content), () => {})?.entries ?? [];
  // An alias needs the entries before it.
  const needed = entries.filter(({ key, source }) => key === "name" || source.includes("&"));
  return (
    clip(
      textOf(readFields(needed, () => {}).get("name"), () => {}),
      MAX_NAME_LENGTH,
    ) || nameFromPath(path)
  );
}

function textWithLf(content: Uint8Array | string): string {
  const text = decodeText(typeof content === "string" ? Buffer.from(content) : content);
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

interface Field extends HeaderEntry {
  value: unknown;
}

function readFields(entries: HeaderEntry[], report: ReportProblem): Map<string, Field> {
  const fields = new Map<string, Field>();
  for (const [index, entry] of entries.entries()) {
    if (fields.has(entry.key)) {
      report("DUPLICATE_KEY", entry.line, `"${entry.key}" is given twice; the first counts.`, "Keep one.");
    } else {
      fields.set(entry.key, { ...entry, value: readValue(entry, entries.slice(0, index), report) });
    }
  }
  return fields;
}

function textOf(field: Field | undefined, report: ReportProblem): string {
  if (!field) return "";
  const { key, source, line } = field;
  const value = field.value ?? "";
  if (typeof value !== "string") {
    report(
      "NOT_A_STRING",
      line,
      `YAML does not read the ${key} as text, so it was read as typed.`,
      "Quote it.",
    );
    const isWordList = Array.isArray(value) && value.every((item) => typeof item === "string");
    return isWordList ? collapseSpace(value.join(" ")) : typedText(source);
  }
  // To YAML, the rest of "Fixes issue #12" is a comment.
  const upToComment = value ? ` ${value} #` : " #";
  if (source.startsWith(upToComment) && /\S/.test(source.charAt(upToComment.length))) {
    report("TEXT_CUT_BY_COMMENT", line, `Strict YAML readers cut the ${key} at "#".`, "Quote it.");
    return typedText(source);
  }
  return collapseSpace(value);
}

function versionOf(fields: Map<string, Field>, nested: unknown): string | null {
  const own = fields.get("version");
  const version = own?.value ?? nested;
  if (typeof version !== "number") return typeof version === "string" ? version : null;
  // As typed, since 1.10 is not 1.1.
  const source = own?.value === version ? `version:${own.source}` : (fields.get("metadata")?.source ?? "");
  const typed = Array.from(source.matchAll(/\bversion:\s+([^\s,}]+)/g), (match) => match[1]);
  return typed.find((text) => Number(text) === version) ?? String(version);
}

function listOf(value: unknown): string[] {
  const items = typeof value === "string" ? value.replace(/^\[|\]$/g, "").split(/[,;，、\s]+/) : value;
  if (!Array.isArray(items)) return [];
  return items
    .filter((item) => typeof item !== "object")
    .map((item) => collapseSpace(String(item)))
    .filter(Boolean);
}

function nameFromPath(path: string): string {
  return isSkillFileName(basename(path)) ? basename(dirname(path)) : basename(path).replace(/\.md$/i, "");
}
