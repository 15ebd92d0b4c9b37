import { sha256 } from "../disk/hash.js";
import type { SearchDocument } from "../search/text-index.js";
import type { Capability } from "./capability.js";

/** A record on its way into the index. */
export interface Entry {
  record: Capability;
  /** Lower wins where records share a name or a text. */
  precedence: number;
  /** Equal for entries whose searchable text is, so that the text is indexed once. */
  textKey: string;
  /** Called only if the index lacks that text. */
  text(): SearchDocument;
}

/** The entry of a server, tool or plugin, whose text is short and at hand. */
export function entryOf(record: Capability, body = ""): Entry {
  const { type: kind, name, description, aliases, category } = record;
  const document = { kind, name, description, tags: [], aliases, category, body };
  return { record, precedence: 0, textKey: sha256(JSON.stringify(document)), text: () => document };
}
