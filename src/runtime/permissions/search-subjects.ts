import picomatch from "picomatch";
import { pathSubjects } from "./path-subjects.js";
import { quote, type Subject, type Surroundings, Unprovable } from "./subject.js";
import { pathsIn, type ToolInput } from "./tool-kinds.js";
import { nameKey } from "./tool-names.js";
import { matchesWildcard } from "./wildcard.js";

const MAX_GLOB_LENGTH = 1024;
const PLAIN_BRACES = /\{\.?[\w*][\w*.-]*(?:,\.?[\w*][\w*.-]*)*\}/g;
/** Each of these can spell `..` or an absolute path. */
const MAY_LEAVE_FOLDER = /[{}()\\]|\[[./]|^!/;

/** A search reads everything below its folder. Its pattern is `PATH`, `QUERY PATH` or `MODE QUERY PATH`. */
export function searchSubjects(tool: string, fields: ToolInput, around: Surroundings): Subject[] {
  const mode = nameKey(tool) === "search" ? String(fields.mode) : nameKey(tool);
  const query = String(fields.query ?? fields.pattern ?? "");
  const subjects = foldersOf(mode, fields).flatMap((folder) => pathSubjects(folder, "search", around));
  return subjects.map(({ label, matches }) => ({
    label,
    matches(pattern) {
      const cut = pattern.lastIndexOf(" ");
      if (matches(pattern)) return true;
      const [wanted, path] = [pattern.slice(0, cut), pattern.slice(cut + 1)];
      const asked = nameKey(tool) === "search" || wanted.startsWith(`${mode} `) ? `${mode} ${query}` : query;
      const isWanted = cut > 0 && (wanted === mode || matchesWildcard(wanted, asked));
      return isWanted && (path === "*" || matches(path));
    },
  }));
}

function foldersOf(mode: string, fields: ToolInput): unknown[] {
  const named = pathsIn(fields);
  const folders = named.length > 0 ? named : ["."];
  const globs = mode === "glob" ? [fields.pattern, fields.query].filter(Boolean).map(baseOf) : [];
  // A filter only narrows a search, unless it leads somewhere else.
  const filters = [fields.glob, fields.include].flat().filter(Boolean).map(baseOf);
  const below = (base: string) =>
    isRooted(base) ? [base] : folders.map((folder) => `${folder || "."}/${base}`);
  return [...(globs.length > 0 ? globs.flatMap(below) : folders), ...filters.flatMap(below)];
}

/** The part of a glob before its first wildcard. */
function baseOf(glob: unknown): string {
  const isPlain =
    typeof glob === "string" &&
    glob.length <= MAX_GLOB_LENGTH &&
    !glob.includes("..") &&
    !MAY_LEAVE_FOLDER.test(glob.replace(PLAIN_BRACES, "*"));
  if (!isPlain) throw new Unprovable(`the glob ${quote(String(glob))} may lead out of its folder`);
  return picomatch.scan(glob).base;
}

function isRooted(path: string): boolean {
  return /^[/~]|^[a-z]:/i.test(path);
}
