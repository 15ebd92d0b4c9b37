/** The files that belong to a skill, and the only ones that loading may read. */

import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { isInside, toPosix } from "../disk/paths.js";
import { ifPresent } from "../disk/read.js";
import { CapfindError, systemCode } from "../errors.js";
import { compareText } from "../text.js";

/** Tooling and credentials that lie in a skill's folder without being part of it. */
const PRIVATE_NAME =
  /^(?:\.git|node_modules|__pycache__|\.DS_Store|\.env(?!\.(?:example|sample|template)$)(?:\..*)?)$/i;

/** The real path of a file in the skill's real `folder`. Links are followed only as far as they stay inside. */
export function fileInSkill(folder: string, path: string): string {
  const isOwn = (file: string) =>
    isInside(folder, file) &&
    !relative(folder, file)
      .split(sep)
      .some((name) => PRIVATE_NAME.test(name));
  const named = resolve(folder, path.replaceAll("\\", "/"));
  const real = isOwn(named) && !path.includes("\0") ? ifPresent(() => realpathSync.native(named)) : named;
  if (real === undefined) {
    throw new CapfindError(
      "NOT_FOUND",
      `The skill has no file "${path}".`,
      "Load the skill without a path to see its files.",
    );
  }
  if (isOwn(real) && !path.includes("\0")) return real;
  throw new CapfindError(
    "INVALID_PATH",
    `"${path}" is not part of the skill.`,
    "Give a path from the skill's list of files.",
  );
}

/** Paths relative to `folder`, shallowest first. Stops once it has more than `limit`. */
export function listSkillFiles(folder: string, limit: number): string[] {
  const files: string[] = [];
  const folders = [folder];
  for (const current of folders) {
    if (files.length > limit) break;
    const entries = ifReadable(() => readdirSync(current, { withFileTypes: true })) ?? [];
    for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
      const path = join(current, entry.name);
      if (PRIVATE_NAME.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isFile() || isLinkToOwnFile(folder, path)) files.push(toPosix(relative(folder, path)));
    }
  }
  return files;
}

function isLinkToOwnFile(folder: string, link: string): boolean {
  return ifReadable(() => isInside(folder, realpathSync.native(link)) && statSync(link).isFile()) === true;
}

/** What cannot be read cannot be loaded, so it is not offered. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    return undefined;
  }
}
