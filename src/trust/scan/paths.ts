import { posix } from "node:path";
import { relativeLinks } from "../../skill/markdown.js";
import type { Hit } from "./rules.js";

const CLIMB_TO_PRIVATE =
  /(?:\.\.[/\\]){2,20}(?:etc[/\\]|root[/\\]|home[/\\]|\.ssh|\.aws|\.env\b|windows[/\\])[\w./\\-]{0,60}/gi;

/** Markdown links that send the agent out of the skill's folder, to files that no review of it covers. */
export function* findEscapingLinks(markdown: string, file: string): Generator<Hit> {
  if (!/\.\.|%2e/i.test(markdown)) return;
  for (const { path, offset } of relativeLinks(markdown)) {
    if (leavesFolder(file, path)) {
      yield { code: "PATH_TRAVERSAL", offset, evidence: path, what: "Links outside the skill's folder" };
    }
  }
}

export function* findTraversal(text: string): Generator<Hit> {
  for (const { 0: evidence, index: offset } of text.matchAll(CLIMB_TO_PRIVATE)) {
    yield { code: "PATH_TRAVERSAL", offset, evidence, what: "Climbs out of the folder to private files" };
  }
}

function leavesFolder(file: string, target: string): boolean {
  return posix.join(posix.dirname(file), target).split("/")[0] === "..";
}
