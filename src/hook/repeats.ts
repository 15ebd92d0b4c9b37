import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../errors.js";
import { fold } from "../text.js";

/**
 * Whether this conversation has not had a hint for this task yet. The mark is an empty file, created
 * exclusively, so two hooks that race give one hint, and no prompt is stored.
 */
export function isFirstTime(session: string, task: string): boolean {
  // Loaded here, since most prompts get no hint.
  const { tmpdir } = process.getBuiltinModule("node:os");
  const folder = join(tmpdir(), "local-capability-finder", "auto-sessions", digest(session));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, digest(fold(task))), "", { flag: "wx" });
    return true;
  } catch (error) {
    // Where no mark can be left, a repeated hint is better than none.
    return systemCode(error) !== "EEXIST";
  }
}

/** 64-bit FNV-1a. A collision costs one hint, while loading `node:crypto` would cost every prompt 5 ms. */
function digest(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16);
}
