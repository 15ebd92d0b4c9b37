import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";
import { ifPresent } from "../../disk/read.js";
import { quote, Unprovable } from "./subject.js";

const MAX_LINKS = 40;
const SEPARATOR = sep === "/" ? "/" : /[/\\]/;

/**
 * Where the system would take `path` from the folder `base`, one step at a time, so `link/..` is the parent of
 * the link's target. Unlike `realpath`, it also answers for a file yet to be written and for a dangling link.
 */
export function realPathOf(base: string, path = "."): string {
  const whole = isAbsolute(path) ? path : base + sep + path;
  let current = parse(whole).root;
  const steps = stepsOf(whole);
  let links = 0;
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    const next = step === ".." ? dirname(current) : join(current, step);
    if (!ifPresent(() => lstatSync(next))?.isSymbolicLink()) {
      current = next;
      continue;
    }
    if (++links > MAX_LINKS) throw new Unprovable(`the links in ${quote(path)} form a loop`);
    const target = readlinkSync(next);
    if (isAbsolute(target)) current = parse(target).root;
    steps.unshift(...stepsOf(target));
  }
  return current;
}

function stepsOf(path: string): string[] {
  return path.slice(parse(path).root.length).split(SEPARATOR);
}
