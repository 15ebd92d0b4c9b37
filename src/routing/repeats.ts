import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../disk/hash.js";
import { systemCode } from "../errors.js";
import { fold } from "../text.js";

/**
 * Whether this conversation has not had a hint for this task yet. The mark is an empty file, created
 * exclusively, so two hooks that race give one hint, and no prompt is stored.
 */
export function isFirstTime(session: string, task: string): boolean {
  const folder = join(tmpdir(), "local-capability-finder", "auto-sessions", sha256(session).slice(0, 24));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, sha256(fold(task)).slice(0, 24)), "", { flag: "wx" });
    return true;
  } catch (error) {
    // Where no mark can be left, a repeated hint is better than none.
    return systemCode(error) !== "EEXIST";
  }
}
