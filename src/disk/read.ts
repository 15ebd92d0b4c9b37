import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { isMissing } from "../errors.js";

/** UTF-8, unless a byte-order mark says otherwise. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes as Uint8Array<ArrayBuffer>);
}

export function readText(path: string): string {
  return decodeText(readFileSync(path));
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
