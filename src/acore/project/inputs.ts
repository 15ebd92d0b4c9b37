import { readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, posix } from "node:path";
import { sha256 } from "../../disk/hash.js";
import { isInside } from "../../disk/paths.js";
import { isMissing, systemCode } from "../../errors.js";
import { INPUT_LIMITS } from "../limits.js";
import { overLimit } from "../refusal.js";

export interface Input {
  sha256: string;
  size: number;
  bytes(): Uint8Array;
}

/** Why a path gave nothing. `outside` is a link that leaves the root. */
export type Lack = "absent" | "outside" | "unreadable";

/** Reads a root-relative path: from the disk, a stored snapshot, or edits laid over either. */
export type Reader = (path: string) => Input | Lack;

/** A file changed this recently could change again without its times moving. */
const SETTLING_MS = 2000;

/** The only way to the project's files. A file whose metadata has not moved is not read again. */
export function diskReader(root: string): Reader {
  const known = new Map<string, { stats: Stats; input: Input }>();
  const read: Reader = (path) => {
    const location = join(root, path);
    const stats = statSync(location, { throwIfNoEntry: false });
    if (!stats) return "absent";
    const cached = known.get(path);
    if (cached && isSameFile(cached.stats, stats)) return cached.input;
    const real = realpathSync.native(location);
    if (!isInside(root, real)) return "outside";
    if (!stats.isFile()) return "unreadable";
    const limit = INPUT_LIMITS.snapshot_bytes_max;
    if (stats.size > limit) throw overLimit("snapshot_too_large", `The size of ${path}`, limit, path);
    const isSettled = Date.now() - Math.max(stats.mtimeMs, stats.ctimeMs) > SETTLING_MS;
    const input = inputOf(readFileSync(real));
    if (isSettled) known.set(path, { stats, input });
    return input;
  };
  return (path) => {
    try {
      return read(path);
    } catch (error) {
      if (systemCode(error) === undefined) throw error;
      return isMissing(error) ? "absent" : "unreadable";
    }
  };
}

export function inputOf(bytes: Uint8Array): Input {
  return { sha256: sha256(bytes), size: bytes.length, bytes: () => bytes };
}

export function digestOf(found: Input | Lack | undefined): string | null {
  return typeof found === "object" ? found.sha256 : null;
}

/** `reference`, as written in `folder`, made root-relative. Nothing if it leaves the root or is not portable. */
export function resolvePath(folder: string, reference: string): string | undefined {
  if (/^(?:\/|[A-Za-z]:)|[\\\p{Cc}]/u.test(reference)) return undefined;
  const path = posix.join(folder, reference);
  const isOutside = path === ".." || path.startsWith("../");
  return isOutside || path === "." || path.endsWith("/") || path.length > 1024 ? undefined : path;
}

function isSameFile(a: Stats, b: Stats): boolean {
  return (
    a.ino === b.ino &&
    a.dev === b.dev &&
    a.size === b.size &&
    a.mtimeMs === b.mtimeMs &&
    a.ctimeMs === b.ctimeMs
  );
}
