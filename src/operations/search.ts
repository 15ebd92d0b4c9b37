import { clientsWithStore } from "../agents/clients.js";
import { type Capability, KINDS, type Kind } from "../catalog/capability.js";
import type { Catalog } from "../catalog/catalog.js";
import { isOutdated } from "../catalog/resolve.js";
import { unique } from "../collections.js";
import type { Context } from "../context.js";
import { optional, string } from "../disk/shape.js";
import { asCapfindError, CapfindError } from "../errors.js";
import { type Explanation, explanationOf } from "../finder/explanation.js";
import { DEFAULT_LIMIT, findHits, type Hit, type HitOptions } from "../finder/hits.js";
import { unlistedServersNotice } from "../finder/unlisted-servers.js";
import { ifLearning } from "../learning/if-learning.js";
import { embedLessons } from "../learning/vectors.js";
import type { AvailableHit } from "../library/available/shelf-index.js";
import { matchedFields } from "../search/text-index.js";
import { clip } from "../text.js";
import {
  agent,
  argument,
  callback,
  choice,
  flag,
  oneOrMoreAgents,
  options,
  text,
  wholeNumber,
} from "./arguments.js";
import { CONTRACT } from "./contract.js";
import { operation } from "./operation.js";
import { AVAILABLE_MODES, type AvailableOptions, availableHits } from "./search-available.js";

export const MAX_LIMIT = 20;
export const MAX_HINT_LENGTH = 200;
const REASON_LENGTH = 90;

export interface SearchOptions extends Omit<HitOptions, "without">, AvailableOptions {
  /** Give each result an `explanation`. */
  explain?: boolean;
  /** Called when the search fell short: it had to go by words alone, or found nothing while some servers' tools are not indexed. */
  onNotice?(notice: string): void;
}

export interface SearchResult {
  id: string;
  type: Kind;
  name: string;
  /** For a tool of an MCP server. */
  server?: string;
  /** The start of the description. */
  reason: string;
  availability: string[];
  /** The fields that share words with the query, or `exact` for an ID. */
  matched: string[];
  explanation?: Explanation;
  /** Marks what is not installed, and so cannot be loaded. */
  installed?: false;
  /** For such a result, the command with which the user can install it. */
  install?: string;
}

export const search = operation({
  takes: [
    argument("query", string),
    options<SearchOptions>({
      kind: choice(KINDS),
      limit: wholeNumber,
      agent: oneOrMoreAgents,
      askedBy: optional(agent),
      projectHint: text,
      explain: flag,
      available: choice(AVAILABLE_MODES),
      onNotice: callback,
    }),
  ],
  audit: "search_capabilities",
  run: searchResults,
});

async function searchResults(
  catalog: Catalog,
  query: string,
  options: SearchOptions = {},
): Promise<SearchResult[]> {
  checkRequest(query, options);
  const hits = options.available === "only" ? [] : await installedHits(catalog, query, options);
  const offered = (await availableHits(catalog, query, hits, options)).map(offeredResult);
  const room = (options.limit ?? DEFAULT_LIMIT) - offered.length;
  return [
    ...hits.slice(0, room).map((hit) => installedResult(catalog.context, query, hit, options)),
    ...offered,
  ];
}

async function installedHits(catalog: Catalog, query: string, options: SearchOptions): Promise<Hit[]> {
  const hits = await freshHits(catalog, query, options);
  if (hits.length === 0 && options.onNotice && (options.kind ?? "tool") === "tool") {
    const notice = await catalog.read((view) => unlistedServersNotice(view.all("tool"), CONTRACT));
    if (notice) options.onNotice(notice);
  }
  await (await ifLearning(catalog.context))?.noteSearch(catalog, query, hits);
  return hits;
}

function installedResult(
  context: Context,
  query: string,
  hit: Hit,
  { explain }: SearchOptions,
): SearchResult {
  const { record, evidence } = hit;
  return {
    id: record.id,
    type: record.type,
    name: record.name,
    ...(record.type === "tool" && record.probed && { server: record.server }),
    reason: clip(record.description || record.category, REASON_LENGTH),
    availability: summarise(context, record),
    matched: evidence ? matchedFields(query, record, evidence) : ["exact"],
    ...(explain && { explanation: explanationOf(hit) }),
  };
}

function offeredResult({ entry, evidence }: AvailableHit): SearchResult {
  const { id, type, name, description, install } = entry;
  return {
    id,
    type,
    name: clip(name, REASON_LENGTH),
    reason: clip(description, REASON_LENGTH),
    availability: [],
    matched: unique(evidence.words.map(({ field }) => (field === "summary" ? "description" : field))),
    installed: false,
    install,
  };
}

/** The same search, giving whole records. */
export async function searchHits(catalog: Catalog, query: string, options: SearchOptions): Promise<Hit[]> {
  checkRequest(query, options);
  return freshHits(catalog, query, options);
}

/** Asks again if one of the results was edited since it was indexed. */
async function freshHits(catalog: Catalog, query: string, options: SearchOptions): Promise<Hit[]> {
  const hits = await currentHits(catalog, query, options);
  if (!hits.some(({ record }) => isOutdated(record))) return hits;
  await catalog.rescan();
  return currentHits(catalog, query, { ...options, onNotice: undefined });
}

async function currentHits(catalog: Catalog, query: string, options: SearchOptions): Promise<Hit[]> {
  const { context } = catalog;
  let failure: CapfindError | undefined;
  try {
    const embeddings = await catalog.embeddings();
    if (embeddings) {
      await embedLessons(context, embeddings);
      return await embeddings.read(query, (view, meaning) =>
        findHits(context, view, query, options, meaning),
      );
    }
  } catch (error) {
    failure = asCapfindError(error);
    if (!failure) throw error;
  }
  const hits = await catalog.read((view) => findHits(context, view, query, options));
  if (failure) options.onNotice?.(`Searched by words alone. ${failure.message} ${failure.hint}`);
  return hits;
}

/** A skill that nearly every agent has would otherwise cost more in store names than in description. */
function summarise(context: Context, { type, availability }: Capability): string[] {
  if (type !== "skill" || availability.length < 2) return availability;
  const onDisk = clientsWithStore(context).map(({ id }) => id);
  const missing = onDisk.filter((id) => !availability.includes(id));
  if (missing.length === 0) return ["all"];
  return availability.length >= 6 && missing.length <= 2
    ? [`all active except ${missing.sort().join(", ")}`]
    : availability;
}

function checkRequest(query: string, { limit = DEFAULT_LIMIT, projectHint = "" }: SearchOptions): void {
  const refuse = (message: string, hint: string) => {
    throw new CapfindError("INVALID_ARGUMENT", message, hint);
  };
  if (query.trim() === "") refuse("The query is blank.", "Describe the task in a few words.");
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    refuse(`The limit is ${limit}.`, `Give one from 1 to ${MAX_LIMIT}.`);
  if (Array.from(projectHint).length > MAX_HINT_LENGTH) {
    refuse("The project hint is too long.", `Keep it within ${MAX_HINT_LENGTH} characters.`);
  }
}
