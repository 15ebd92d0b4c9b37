import { closest, distance } from "fastest-levenshtein";
import { clip } from "../text.js";
import type { Finding, Place } from "./finding.js";
import { type Grant, parseGrants } from "./grants.js";
import { lintFinding } from "./lint-rules.js";
import type { ParsedSkill } from "./parse.js";

const KNOWN_KEYS = [
  // The specification.
  "name description license compatibility metadata allowed-tools",
  // Claude Code and Cursor.
  "when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model effort",
  "context agent background hooks paths globs shell",
  // Hermes, OpenClaw and A3S Code.
  "author platforms homepage command-dispatch command-tool command-arg-mode kind",
  // What capfind itself reads.
  "version tags compatible_agents agents requirements requires",
].flatMap((keys) => keys.split(" "));

const VALID_NAME = /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u;
const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;
const MAX_COMPATIBILITY = 500;

const SHELL_TOOL = /^(?:bash|shell|powershell|run_shell_command|terminal|exec)$/i;
/** Any arguments to one of these are any program at all. */
const LAUNCHER = String.raw`sudo|env|eval|xargs|(?:ba|da|z|fi)?sh|pwsh|powershell|python[\d.]{0,4}|node|perl|ruby|php|npx|bunx|uvx|(?:uv|pipx|deno) run|(?:npm|pnpm|yarn) (?:exec|dlx)|curl|wget|rm`;
const RUNS_ANYTHING = new RegExp(
  String.raw`^(?:(?:/[\w/]{1,30}/)?(?:${LAUNCHER})(?: -[ce])?|\*)?[ :]?\*{1,9}$`,
);

/** `folderName` is absent for a skill that has no folder of its own. */
export function lintFrontmatter(skill: ParsedSkill, file: string, folderName?: string): Finding[] {
  const { frontmatter, keyLines } = skill;
  if (!frontmatter) return [];
  const at = (key: string): Place => ({ file, line: keyLines.get(key) ?? 1 });
  return [
    ...(frontmatter.name ? lintName(skill.name, folderName, at("name")) : []),
    ...lintDescription(skill.description, at("description")),
    ...fieldProblems(frontmatter).map(([key, problem]) => lintFinding("INVALID_FIELD", at(key), problem)),
    ...lintGrants(frontmatter["allowed-tools"], at("allowed-tools")),
    ...lintKeys(Object.keys(frontmatter), at),
  ];
}

function lintName(name: string, folderName: string | undefined, place: Place): Finding[] {
  const normal = name.normalize("NFKC");
  const findings: Finding[] = [];
  if (lengthOf(normal) > MAX_NAME || !VALID_NAME.test(normal) || normal !== normal.toLowerCase()) {
    findings.push(lintFinding("INVALID_NAME", place, `"${name}" is not a valid name.`));
  }
  if (folderName !== undefined && normal !== folderName.normalize("NFKC")) {
    findings.push(
      lintFinding("NAME_MISMATCH", place, `The name is "${name}" and the folder is "${folderName}".`),
    );
  }
  return findings;
}

function lintDescription(description: string, place: Place): Finding[] {
  const length = lengthOf(description);
  const detail = `The description has ${length} characters, and the limit is ${MAX_DESCRIPTION}.`;
  return length > MAX_DESCRIPTION ? [lintFinding("DESCRIPTION_TOO_LONG", place, detail)] : [];
}

function fieldProblems({ license, compatibility, metadata }: Record<string, unknown>): [string, string][] {
  const problems: [key: string, problem: string][] = [];
  if (license !== undefined && typeof license !== "string")
    problems.push(["license", "license must be text."]);
  const length = typeof compatibility === "string" ? lengthOf(compatibility) : 0;
  if (compatibility !== undefined && (length === 0 || length > MAX_COMPATIBILITY)) {
    problems.push(["compatibility", `compatibility must be text of 1 to ${MAX_COMPATIBILITY} characters.`]);
  }
  // The specification wants text values too, but several clients keep lists and maps of their own here.
  if (metadata !== undefined && (typeof metadata !== "object" || Array.isArray(metadata))) {
    problems.push(["metadata", "metadata must be a map of keys to values."]);
  }
  return problems;
}

function lintGrants(value: unknown, place: Place): Finding[] {
  const { grants, problems } = parseGrants(value);
  const broad = grants.filter(isBroad).map(({ text }) => text);
  const detail = `${clip(broad.join(", "), 120)} lets the skill run any command without asking.`;
  return [
    ...problems.map((problem) => lintFinding("INVALID_FIELD", place, `allowed-tools: ${problem}`)),
    ...(broad.length > 0 ? [lintFinding("BROAD_ALLOWED_TOOLS", place, detail)] : []),
  ];
}

function isBroad({ tool, pattern = "*" }: Grant): boolean {
  return tool === "*" || (SHELL_TOOL.test(tool) && RUNS_ANYTHING.test(pattern));
}

/** A key that no agent reads is harmless, unless it is a slip for one that they do. Only slips are listed singly. */
function lintKeys(keys: string[], at: (key: string) => Place): Finding[] {
  const findings: Finding[] = [];
  const foreign: string[] = [];
  for (const key of keys.filter((each) => !KNOWN_KEYS.includes(each))) {
    const typed = clip(key, 60).toLowerCase();
    const meant = closest(typed, KNOWN_KEYS);
    if (distance(typed, meant) > meant.length / 6) foreign.push(key);
    else
      findings.push(lintFinding("UNKNOWN_KEY", at(key), `No agent reads "${key}". Did you mean "${meant}"?`));
  }
  const detail = `Neither the specification nor a known agent has: ${clip(foreign.join(", "), 120)}.`;
  return foreign[0] ? [...findings, lintFinding("UNKNOWN_KEY", at(foreign[0]), detail)] : findings;
}

function lengthOf(text: string): number {
  return Array.from(text).length;
}
