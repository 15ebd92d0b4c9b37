import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { CapfindError, isMissing } from "../errors.js";

/** UTF-8, unless a byte-order mark says otherwise. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes as Uint8Array<ArrayBuffer>);
}

export function readText(path: string): string {
  return decodeText(readFileSync(path));
}

/** For other people's files: refuses a pipe or device, which could stall the reader, and anything too large. */
export function readRegularFile(path: string, maxBytes: number): Buffer {
  const stats = statSync(path);
  if (!stats.isFile())
    throw new CapfindError("NOT_A_FILE", `${path} is not a regular file.`, "Check that path.");
  if (stats.size > maxBytes) {
    throw new CapfindError(
      "TOO_LARGE",
      `${path} is over the limit of ${maxBytes / 2 ** 20} MiB.`,
      "Make it smaller.",
    );
  }
  return readFileSync(path);
}

/** Runs a read, giving nothing if its path does not exist. Every other failure is still thrown. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
