import type { Capability } from "../catalog/capability.js";
import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import { recall } from "../learning/recall.js";
import type { Match, Meaning } from "../search/document.js";
import { rank } from "../search/pipeline.js";
import { fold } from "../text.js";
import type { Hit, HitOptions } from "./hit.js";
import { hitsNeeded, prefer } from "./prefer.js";
import { isBlocked, trustGate } from "./skill-trust.js";

export const DEFAULT_LIMIT = 3;

export type { Hit, HitOptions };

/** A search of the index as it stands, by words alone unless given a `meaning`. It reads no skill and writes nothing. */
export function findHits(
  context: Context,
  view: CatalogView,
  query: string,
  options: HitOptions,
  meaning?: Meaning,
): Hit[] {
  const { kind, limit = DEFAULT_LIMIT } = options;
  const gate = trustGate(context, view);
  const isWanted = (record: Capability) =>
    (!kind || record.type === kind) && !isBlocked(gate, record) && !options.without?.(record);
  // Skills are nearly the whole index, so only a search for another kind gains by narrowing first.
  const ofKind = kind && kind !== "skill" ? view.documentsOf(kind) : undefined;

  const asked = view.text.read(query);
  const learned = recall(context, view, asked, meaning);
  const matches = rank(asked, { meaning, learned, accept: ofKind && ((doc) => ofKind.has(doc)) });
  const hits = filter(view, query, matches, isWanted, hitsNeeded(limit, options));
  for (const hit of learned ? hits : []) hit.learned = learned?.get(hit.doc ?? 0);
  return prefer(context, view, hits, options, isWanted).slice(0, limit);
}

/** The fifth stage of ranking: up to `count` wanted records, one of each name. One whose ID is the query comes first. */
function filter(
  view: CatalogView,
  query: string,
  matches: Iterable<Match>,
  isWanted: (record: Capability) => boolean,
  count: number,
): Hit[] {
  const hits = new Map<string, Hit>();
  const id = query.trim();
  const exact = id.includes(":") ? [view.find(id) ?? [], view.withId(id)].flat().find(isWanted) : undefined;
  if (exact) hits.set(nameKey(exact), { record: exact, score: 0, confidence: 1 });
  for (const match of matches) {
    const record = view.withDocument(match.doc).find(isWanted);
    if (record && !hits.has(nameKey(record))) hits.set(nameKey(record), { ...match, record });
    if (hits.size >= count) break;
  }
  return [...hits.values()];
}

/** Two servers' tools of one name, such as `search`, are different things. */
function nameKey(record: Capability): string {
  return fold(record.type === "tool" && record.probed ? `${record.server}\0${record.name}` : record.name);
}
