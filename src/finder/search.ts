import { existsSync } from "node:fs";
import { CLIENTS, clientById, storeOf } from "../agents/clients.js";
import { type Capability, checkKind, type Kind } from "../catalog/capability.js";
import type { Catalog } from "../catalog/catalog.js";
import { isOutdated } from "../catalog/lookup.js";
import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import { CapfindError } from "../errors.js";
import { type Evidence, matchedFields } from "../search/text-index.js";
import { clip, fold } from "../text.js";
import { isBlocked, trustGate } from "./skill-trust.js";

export const DEFAULT_LIMIT = 3;
export const MAX_LIMIT = 20;
export const MAX_HINT_LENGTH = 200;
const REASON_LENGTH = 90;

/** `agent` and `projectHint` reorder this many more results than were asked for, and raise a score by at most this share. */
const PREFERENCE = { extraResults: 7, boost: 0.15 };

export interface SearchOptions {
  kind?: Kind;
  /** From 1 to 20. Default: 3. */
  limit?: number;
  /** Prefer what this agent already has. It reorders and never filters. */
  agent?: string;
  /** A few words about the project, such as its language. They reorder and never filter. */
  projectHint?: string;
}

export interface SearchResult {
  id: string;
  type: Kind;
  name: string;
  /** The start of the description. */
  reason: string;
  availability: string[];
  /** The fields that share words with the query, or `exact` for an ID. */
  matched: string[];
}

export interface Hit {
  record: Capability;
  doc?: number;
  score: number;
  confidence: number;
  evidence?: Evidence;
  isExactId?: boolean;
}

/** The best capabilities for a task, at most one of each name. Empty when nothing fits. */
export async function search(
  catalog: Catalog,
  query: string,
  options: SearchOptions = {},
): Promise<SearchResult[]> {
  checkRequest(query, options);
  const find = () => catalog.read((view) => findHits(catalog.context, view, query, options));
  let hits = await find();
  if (hits.some(({ record }) => isOutdated(record))) {
    await catalog.rescan();
    hits = await find();
  }
  return hits.map(({ record, isExactId, evidence }) => ({
    id: record.id,
    type: record.type,
    name: record.name,
    reason: clip(record.description || record.category, REASON_LENGTH),
    availability: summarise(catalog.context, record),
    matched: isExactId ? ["exact"] : matchedFields(query, record, evidence),
  }));
}

/** A search of the index as it stands. It reads no skill and writes nothing. */
export function findHits(context: Context, view: CatalogView, query: string, options: SearchOptions): Hit[] {
  const { kind, limit = DEFAULT_LIMIT, agent, projectHint } = options;
  const gate = trustGate(context, view);
  const isWanted = (record: Capability) => (!kind || record.type === kind) && !isBlocked(gate, record);
  const wanted = agent || projectHint ? limit + PREFERENCE.extraResults : limit;
  const hits = new Map<string, Hit>();

  const id = query.trim();
  const exact = id.includes(":") ? [view.find(id) ?? [], view.withId(id)].flat().find(isWanted) : undefined;
  if (exact)
    hits.set(fold(exact.name), {
      record: exact,
      score: Number.POSITIVE_INFINITY,
      confidence: 1,
      isExactId: true,
    });
  // Skills are nearly the whole index, so only a search for another kind gains by narrowing first.
  const ofKind = kind && kind !== "skill" ? view.documentsOf(kind) : undefined;
  for (const match of view.text.rank(query, { accept: ofKind && ((doc) => ofKind.has(doc)) })) {
    const record = view.withDocument(match.doc).find(isWanted);
    if (record && !hits.has(fold(record.name))) hits.set(fold(record.name), { ...match, record });
    if (hits.size >= wanted) break;
  }
  return preferred([...hits.values()], view, options).slice(0, limit);
}

function preferred(hits: Hit[], view: CatalogView, { agent, projectHint }: SearchOptions): Hit[] {
  if (!agent && !projectHint) return hits;
  const docs = new Set(hits.map(({ doc }) => doc));
  const hinted = projectHint ? [...view.text.rank(projectHint, { accept: (doc) => docs.has(doc) })] : [];
  const stores = agent ? [agent, ...(clientById(agent).alsoReads ?? [])] : [];
  const weight = ({ record, doc, score }: Hit) => {
    const fitsAgent =
      record.availability.some((store) => stores.includes(store)) ||
      (record.type === "skill" && record.compatibleAgents.some((name) => name === agent));
    const fitsProject = hinted.some((match) => match.doc === doc);
    return score * (1 + PREFERENCE.boost * (Number(fitsAgent) / 3 + Number(fitsProject)));
  };
  return hits.sort((a, b) => weight(b) - weight(a));
}

/** A skill that nearly every agent has would otherwise cost more in store names than in description. */
function summarise(context: Context, { type, availability }: Capability): string[] {
  if (type !== "skill" || availability.length < 2) return availability;
  const onDisk = CLIENTS.filter((client) => existsSync(storeOf(context, client))).map(({ id }) => id);
  const missing = onDisk.filter((id) => !availability.includes(id));
  if (missing.length === 0) return ["all"];
  return availability.length >= 6 && missing.length <= 2
    ? [`all active except ${missing.sort().join(", ")}`]
    : availability;
}

function checkRequest(
  query: string,
  { kind, limit = DEFAULT_LIMIT, agent, projectHint = "" }: SearchOptions,
): void {
  const refuse = (message: string, hint: string) => {
    throw new CapfindError("INVALID_ARGUMENT", message, hint);
  };
  if (query.trim() === "") refuse("The query is blank.", "Describe the task in a few words.");
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    refuse(`The limit is ${limit}.`, `Give one from 1 to ${MAX_LIMIT}.`);
  if (Array.from(projectHint).length > MAX_HINT_LENGTH) {
    refuse("The project hint is too long.", `Keep it within ${MAX_HINT_LENGTH} characters.`);
  }
  checkKind(kind);
  if (agent !== undefined) clientById(agent);
}
