import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../disk/hash.js";
import { CapfindError, isMissing, systemCode } from "../errors.js";
import { compareText } from "../text.js";

/** A link can lead to a whole disk. */
const LIMITS = { entries: 100_000, bytes: 2 ** 30 };

/** Covers every name, link and byte that can be reached from a folder, also through its links. */
export function folderDigest(folder: string): string {
  const lines: string[] = [];
  const visited = new Set<string>();
  const used = { entries: 0, bytes: 0 };
  const visit = (path: string, name: string, link?: string) => {
    const stats = link === undefined ? statSync(path) : statUnlessBroken(path);
    used.entries += 1;
    used.bytes += stats?.isFile() ? stats.size : 0;
    if (used.entries > LIMITS.entries || used.bytes > LIMITS.bytes) throw tooLarge(folder);
    const content = stats?.isFile() ? sha256(readFileSync(path)) : stats?.isDirectory();
    lines.push(JSON.stringify([name, link, content]));
    const real = stats?.isDirectory() && realpathSync.native(path);
    if (!real || visited.has(real)) return;
    visited.add(real);
    for (const entry of readdirSync(real, { withFileTypes: true }).sort((a, b) =>
      compareText(a.name, b.name),
    )) {
      const child = join(real, entry.name);
      visit(child, `${name}/${entry.name}`, entry.isSymbolicLink() ? readlinkSync(child) : undefined);
    }
  };
  visit(folder, "");
  return `sha256:${sha256(lines.join(""))}`;
}

function statUnlessBroken(path: string) {
  try {
    return statSync(path);
  } catch (error) {
    if (isMissing(error) || systemCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

function tooLarge(folder: string): CapfindError {
  return new CapfindError(
    "TOO_LARGE",
    `${folder} and what it links to hold over 100,000 entries or 1 GiB, more than an approval can cover.`,
    "Take out what is not part of the skill.",
  );
}
