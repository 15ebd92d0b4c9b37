import { lstatSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { isInside, toPosix } from "../../disk/paths.js";
import { ifPresent } from "../../disk/read.js";
import { realPathOf } from "./real-path.js";
import { quote, type Subject, type Surroundings, Unprovable } from "./subject.js";

/** `search` takes in everything below a folder. */
export type Access = "read" | "write" | "search";

const MAX_PATH_LENGTH = 1024;
const MAX_NAME_LENGTH = 255;
/** picomatch backtracks, so the time it takes grows by a power with each wildcard. */
const MAX_STARS = 4;
const MAX_BRACES = 2;

/** A tool might trim these, fetch them as a URL, or read them as another user's home or a drive. */
const AMBIGUOUS_PATH = /\p{Cc}|^\s|\s$|^[a-z][a-z\d+.-]+:[/\\]|^[a-z]:(?![/\\])|^~[^/\\$]/iu;
const HOME = /^~(?=$|[/\\])/;

/** One subject for each place that `path` may lead to. */
export function pathSubjects(path: unknown, access: Access, around: Surroundings): Subject[] {
  if (typeof path !== "string") throw new Unprovable("a path is not text");
  return placesOf(path, access, around).map((place) => {
    const isTree = access === "search" && !ifPresent(() => statSync(place))?.isFile();
    const shown = isInside(around.workspace, place) ? relative(around.workspace, place) || "." : place;
    return {
      label: `${isTree ? "everything under" : "the path"} ${quote(toPosix(shown))}`,
      matches: (pattern) => matchesPath(pattern, place, isTree, around),
    };
  });
}

/** Tools differ in how they read a path. A grant has to cover every reading. */
export function placesOf(path: string, access: Access, { workspace, home }: Surroundings): string[] {
  if (path.length > MAX_PATH_LENGTH || path.split(/[/\\]/).some(({ length }) => length > MAX_NAME_LENGTH)) {
    throw new Unprovable("the path is too long");
  }
  if (AMBIGUOUS_PATH.test(path) || (access === "write" && sep === "/" && path.includes("\\"))) {
    throw new Unprovable(`tools differ in where the path ${quote(path)} leads`);
  }
  // Some collapse `..` as text before the system follows any link.
  const readings = (text: string) => [realPathOf(workspace, text), realPathOf(resolve(workspace, text))];
  const meant = path.replace(HOME, () => home).replaceAll("\\", "/");
  const places = readings(meant);
  if (meant !== path) places.push(...readings(path).filter((place) => isReachable(place, access)));
  // Writing by rename replaces a link instead of its target.
  if (access === "write") places.push(join(realPathOf(workspace, dirname(meant)), basename(meant)));
  return [...new Set(places)];
}

function isReachable(place: string, access: Access): boolean {
  return ifPresent(() => lstatSync(access === "write" ? dirname(place) : place)) !== undefined;
}

/** Links in the pattern are not followed: a `src` that links elsewhere does not take `src/**` with it. */
function matchesPath(pattern: string, place: string, isTree: boolean, around: Surroundings): boolean {
  const { base, glob } = splitPattern(pattern, around);
  if (!isInside(base, place)) return false;
  const route = toPosix(relative(base, place));
  if (glob === "**") return true;
  if (glob === "") return route === "" && !isTree;
  if (!isTree) return matchesGlob(glob, route);
  // A name that only a wildcard matches stands for whatever the folder holds.
  return glob.endsWith("/**") && matchesGlob(glob, toPosix(join(route, "\uffff")));
}

function splitPattern(pattern: string, { workspace, home }: Surroundings): { base: string; glob: string } {
  const steps = pattern.replaceAll("\\", "/").replace(/^\/\//, "/").replace(/\/$/, "/**").split("/");
  const first = steps.findIndex((step) => /[*?[{]/.test(step));
  const fixed = first < 0 ? steps : [...steps.slice(0, first), "."];
  const base = fixed.join("/").replace(HOME, () => home);
  return { base: resolve(workspace, base), glob: first < 0 ? "" : steps.slice(first).join("/") };
}

function matchesGlob(glob: string, route: string): boolean {
  if (glob.split(/\*+/).length - 1 > MAX_STARS || glob.split("{").length - 1 > MAX_BRACES) {
    throw new Unprovable(
      `the pattern ${quote(glob)} has over ${MAX_STARS} stars or ${MAX_BRACES} brace lists`,
    );
  }
  // picomatch would read these as a regular expression or a negation, but they are common in folder names.
  return picomatch.isMatch(route, glob.replace(/[()|+@]|(?<!\[)!/g, "\\$&"), { dot: true, posix: true });
}
