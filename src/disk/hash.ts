import { closeSync, openSync, readlinkSync, readSync } from "node:fs";
import { compareText, fold } from "../text.js";
import { type WalkedEntry, type WalkPolicy, walkTree } from "./walk.js";

export type { TreeEntry } from "./walk.js";

const CHUNK_BYTES = 256 * 1024;
let chunk: Buffer | undefined;

export function sha256(content: string | Uint8Array): string {
  return nodeCrypto().hash("sha256", content);
}

/** The `sha256` of a file of any size. */
export function hashFile(path: string): string {
  const hash = startHash();
  readInChunks(path, (bytes) => hash.update(bytes));
  return hash.digest("hex");
}

/** Everything below `root`, parents first, in folded path order. Links are not followed. */
export function listTree(root: string, skip?: WalkPolicy["skip"]): WalkedEntry[] {
  return [...walkTree(root, { skip })].sort(
    (a, b) => compareText(fold(a.path), fold(b.path)) || compareText(a.path, b.path),
  );
}

/** A hex digest of a folder's names, links and bytes. Stored manifests hold it, so the layout is fixed. */
export function treeHash(root: string, skip?: WalkPolicy["skip"]): string {
  const hash = startHash();
  for (const { path, kind, location } of listTree(root, skip)) {
    hash.update(`${path}\0`);
    if (kind === "link") hash.update("L\0").update(readlinkSync(location));
    else if (kind === "directory") hash.update("D\0");
    else if (kind === "file") {
      hash.update("F\0");
      readInChunks(location, (bytes) => hash.update(bytes));
    }
  }
  return hash.digest("hex");
}

/** `take` must not keep the bytes: one buffer serves every read. */
export function readInChunks(path: string, take: (bytes: Buffer) => void): void {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, "r");
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
      take(chunk.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
}

export function startHash() {
  return nodeCrypto().createHash("sha256");
}

/** Loading it takes 5 ms, and a search or a prompt hook hashes nothing. */
function nodeCrypto() {
  return process.getBuiltinModule("node:crypto");
}
