import { sha256 } from "../disk/hash.js";
import type { SearchDocument } from "../search/text-index.js";
import type { Capability } from "./capability.js";

/** A record on its way into the index. */
export interface Row {
  record: Capability;
  /** Lower wins where records share a name or a text. */
  precedence: number;
  /** The number of its searchable text. */
  doc: number;
}

/** Gives the number of the text with this key. `text` is called only if the index lacks it, so each is indexed once. */
export type NumberText = (key: string, text: () => SearchDocument) => number;

/** A server, tool or plugin, whose text is short and at hand. */
export interface Entry {
  record: Capability;
  body: string;
}

export function entryOf(record: Capability, body = ""): Entry {
  return { record, body };
}

export function rowOf({ record, body }: Entry, numberText: NumberText): Row {
  const { type: kind, name, description, aliases, category } = record;
  const document = { kind, name, description, tags: [], aliases, category, body };
  return { record, precedence: 0, doc: numberText(sha256(JSON.stringify(document)), () => document) };
}
