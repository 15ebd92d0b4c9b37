/**
 * Taking an entry out does not always give back the file as it was: the file may not have existed, or an empty
 * table may have been spelled another way. That small difference is kept here, and put back if the rest of the
 * file has not changed meanwhile.
 */

import { join } from "node:path";
import type { Context } from "../context.js";
import { sha256 } from "../disk/hash.js";
import type { Step } from "../disk/plan.js";
import * as shape from "../disk/shape.js";
import { readState, writeState } from "../disk/state-file.js";

const ORIGINAL = shape.object({
  path: shape.string,
  /** The hash of the text that removal leaves. */
  leftover: shape.string,
  /** The original keeps this many characters at each end of that text. */
  head: shape.number,
  tail: shape.number,
  /** What stood between them, or null if there was no file. */
  middle: shape.nullable(shape.string),
});
const FORMAT = {
  versionKey: "schema_version",
  version: 1,
  shape: shape.object({ originals: shape.array(ORIGINAL) }),
};

export type Originals = readonly shape.Infer<typeof ORIGINAL>[];

export function readOriginals(context: Context): Originals {
  return readState(originalsPath(context), FORMAT)?.originals ?? [];
}

export function originalsStep(context: Context, originals: Originals): Step {
  const path = originalsPath(context);
  return originals.length > 0 ? writeState(path, { schema_version: 1, originals }) : { kind: "remove", path };
}

export function withOriginal(
  originals: Originals,
  path: string,
  leftover: string,
  original: string | undefined,
): Originals {
  const { others } = restoreOriginal(originals, path, leftover);
  if (leftover === original) return others;
  const text = original ?? "";
  const limit = Math.min(text.length, leftover.length);
  let [head, tail] = [0, 0];
  while (head < limit && text[head] === leftover[head]) head++;
  while (head + tail < limit && text.at(-1 - tail) === leftover.at(-1 - tail)) tail++;
  const middle = original?.slice(head, text.length - tail) ?? null;
  return [...others, { path, leftover: sha256(leftover), head, tail, middle }];
}

/** `text` is what the file should hold, or nothing if it should go. */
export function restoreOriginal(
  originals: Originals,
  path: string,
  leftover: string,
): { text: string | undefined; others: Originals } {
  const hash = sha256(leftover);
  const found = originals.find((original) => original.path === path && original.leftover === hash);
  const others = originals.filter((original) => original !== found);
  if (!found) return { text: leftover, others };
  if (found.middle === null) return { text: undefined, others };
  return {
    text: leftover.slice(0, found.head) + found.middle + leftover.slice(leftover.length - found.tail),
    others,
  };
}

function originalsPath(context: Context): string {
  return join(context.library, "setup-originals.json");
}
