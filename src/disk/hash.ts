import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { compareText, fold } from "../text.js";

export function sha256(content: string | Uint8Array): string {
  return startHash().update(content).digest("hex");
}

export interface TreeEntry {
  /** Relative to the tree's root, with `/` separators. */
  path: string;
  /** `special` is a pipe, socket or device, which must never be opened. */
  kind: "file" | "directory" | "link" | "special";
}

/** Everything below `root`, parents first, in folded path order. Links are not followed. */
export function listTree(root: string): TreeEntry[] {
  const entries: TreeEntry[] = [];
  const visit = (prefix: string) => {
    for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const kind = entry.isSymbolicLink()
        ? "link"
        : entry.isDirectory()
          ? "directory"
          : entry.isFile()
            ? "file"
            : "special";
      entries.push({ path, kind });
      if (kind === "directory") visit(`${path}/`);
    }
  };
  visit("");
  return entries.sort((a, b) => compareText(fold(a.path), fold(b.path)) || compareText(a.path, b.path));
}

/** A hex digest of a folder's names, links and bytes. Stored manifests hold it, so the layout is fixed. */
export function treeHash(root: string): string {
  const hash = startHash();
  for (const { path, kind } of listTree(root)) {
    hash.update(`${path}\0`);
    if (kind === "link") hash.update("L\0").update(readlinkSync(join(root, path)));
    else if (kind === "file") hash.update("F\0").update(readFileSync(join(root, path)));
    else if (kind === "directory") hash.update("D\0");
  }
  return hash.digest("hex");
}

/** Loading `node:crypto` takes 5 ms, and a search or a prompt hook hashes nothing. */
function startHash() {
  return process.getBuiltinModule("node:crypto").createHash("sha256");
}
