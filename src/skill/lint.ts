import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { decodeText } from "../disk/read.js";
import { asCapfindError } from "../errors.js";
import { clip, fold, plural } from "../text.js";
import type { Finding } from "./finding.js";
import { lintFrontmatter } from "./lint-frontmatter.js";
import { lintFinding } from "./lint-rules.js";
import { blankComments, lineFinder, relativeLinks } from "./markdown.js";
import { isSkillFileName, type ParsedSkill, readSkillBytes } from "./parse.js";

const MAX_BODY_LINES = 500;
const MAX_BODY_TOKENS = 5000;
const CHARACTERS_PER_TOKEN = 4;
const MAX_LINKED_PAGES = 500;
/** `[text](url)` and `[text]({path})` show a form, and name no file. */
const NAMES_A_FILE = /^[^{}<>$*|]*(?:\.[a-z\d]{1,9}|\/[^{}<>$*|/.]*)$/i;

/** Checks the skill read from `path` against the Agent Skills specification and its advice. */
export function lintSkill(skill: ParsedSkill, path: string): Finding[] {
  const file = basename(path);
  const hasFolder = isSkillFileName(file);
  const findings = [
    ...skill.diagnostics.map(
      ({ code, line = 1, detail, hint }): Finding => ({ level: "medium", code, file, line, detail, hint }),
    ),
    ...lintFrontmatter(skill, file, hasFolder ? basename(dirname(path)) : undefined),
    ...lintBody(skill, file),
    ...lintLinks(dirname(path), { file, text: skill.body, firstLine: skill.bodyLine }),
  ];
  const top = { file, line: 1 };
  if (hasFolder && file !== "SKILL.md")
    findings.push(lintFinding("FILE_NAME_CASE", top, `Some agents miss ${file}.`));
  if (!skill.frontmatter) {
    const hint = "Say what it does and when to use it.";
    findings.push({
      level: "medium",
      code: "MISSING_DESCRIPTION",
      ...top,
      detail: "The skill has no description.",
      hint,
    });
  }
  if (skill.version === null) findings.push(lintFinding("VERSION_MISSING", top, "The skill has no version."));
  return findings;
}

function lintBody({ body, bodyLine }: ParsedSkill, file: string): Finding[] {
  const place = { file, line: bodyLine };
  if (body.trim() === "")
    return [lintFinding("EMPTY_BODY", { file, line: 1 }, "The skill has no instructions.")];
  const lines = body.trim().split("\n").length;
  const tokens = Math.round(body.length / CHARACTERS_PER_TOKEN);
  if (lines <= MAX_BODY_LINES && tokens <= MAX_BODY_TOKENS) return [];
  const size = `${plural(lines, "line")} and about ${plural(tokens, "token")}`;
  return [lintFinding("BODY_TOO_LONG", place, `The body has ${size}; the advice is 500 and 5,000 at most.`)];
}

interface Page {
  file: string;
  text: string;
  firstLine: number;
}

/** Follows links from page to page, as an agent would. Those that leave the folder are the scanner's concern. */
function lintLinks(folder: string, start: Page): Finding[] {
  const spell = createSpeller(folder);
  const pages = new Map([[start.file, start]]);
  const findings: Finding[] = [];
  for (const { file, text, firstLine } of pages.values()) {
    const lineAt = lineFinder(text, firstLine);
    for (const { path, offset } of relativeLinks(blankComments(text))) {
      const target = posix.join(posix.dirname(file), path.normalize()).replace(/\/$/, "");
      if (!NAMES_A_FILE.test(path) || /^\.\.?(?:\/|$)/.test(target)) continue;
      // Pages in subfolders often spell their links from the skill's root, and agents read them so.
      const found = spell(target) ?? (spell(path) === path ? target : undefined);
      if (found !== target) {
        const problem = found ? `is spelled ${found} on disk` : "does not exist";
        findings.push(
          lintFinding("BROKEN_LINK", { file, line: lineAt(offset) }, `${clip(path, 120)} ${problem}.`),
        );
      } else if (/\.md$/i.test(target) && !pages.has(target) && pages.size < MAX_LINKED_PAGES) {
        const linked = orNothing(() => decodeText(readSkillBytes(join(folder, target)))) ?? "";
        pages.set(target, { file: target, text: linked.replace(/\r\n?/g, "\n"), firstLine: 1 });
      }
    }
  }
  return findings;
}

/** Gives a path as the disk spells it. A link in the wrong case works on macOS and Windows, and nowhere else. */
function createSpeller(folder: string): (path: string) => string | undefined {
  const listings = new Map<string, Map<string, string>>();
  const namesIn = (parent: string) => {
    const entries = orNothing(() => readdirSync(join(folder, parent), { withFileTypes: true })) ?? [];
    const names = entries
      .filter((entry) => !entry.isSymbolicLink() || existsSync(join(folder, parent, entry.name)))
      .map(({ name }) => name.normalize());
    return new Map([
      ...names.map((name) => [fold(name), name] as const),
      ...names.map((name) => [name, name] as const),
    ]);
  };
  return (path) => {
    let found = "";
    for (const segment of path.split("/")) {
      const names = listings.get(found) ?? namesIn(found);
      listings.set(found, names);
      const name = names.get(segment) ?? names.get(fold(segment));
      if (name === undefined) return undefined;
      found = posix.join(found, name);
    }
    return found;
  };
}

/** The scanner reports what cannot be read. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (asCapfindError(error)) return undefined;
    throw error;
  }
}
