import { switchesInForce } from "../agents/switches.js";
import { groupBy, unique } from "../collections.js";
import type { Diagnostic } from "../errors.js";
import type { TextIndex } from "../search/text-index.js";
import { fold } from "../text.js";
import { type AgentFacts, obeyingSwitches } from "./agent-facts.js";
import type { Capability, Kind, Skill } from "./capability.js";
import { CONFIGS_PART, SKILLS_PART } from "./parts.js";
import type { Store } from "./store.js";

/** The index as seen from one working directory. A project's records come before the user's, the nearest first. */
export class CatalogView {
  private storedFacts?: Record<string, AgentFacts>[];
  private readonly factsByClient = new Map<string, AgentFacts>();

  constructor(
    private readonly store: Store,
    readonly projects: readonly string[],
    private readonly cwd = "",
  ) {}

  get text(): TextIndex {
    return this.store.text;
  }

  /** By any of its IDs, spelled exactly. */
  find(id: string): Capability | undefined {
    const candidates = this.withId(id);
    return (
      candidates.find((record) => record.id === id) ??
      candidates.find((record) => record.otherIds.includes(id))
    );
  }

  /** By any of its IDs, in any case. */
  withId(id: string): Capability[] {
    return this.select("row IN (SELECT row FROM ids WHERE folded_id = ?)", fold(id));
  }

  named(name: string): Capability[] {
    return this.select("folded_name = ?", fold(name));
  }

  /** The skills with this name, or in a folder of this name. */
  skillsCalled(name: string): Skill[] {
    const condition = "folded_name = ? OR row IN (SELECT row FROM folder_names WHERE folded_name = ?)";
    return this.select(condition, fold(name), fold(name)).filter((record) => record.type === "skill");
  }

  /** A client's plugins, and its switches that are in force here. */
  agentFacts(clientId: string): AgentFacts {
    const known = this.factsByClient.get(clientId);
    if (known) return known;
    this.storedFacts ??= [CONFIGS_PART, ...this.projects.toReversed()].map((part) =>
      JSON.parse(this.store.sql("SELECT json FROM agent_facts WHERE part = ?").get(part)?.json ?? "{}"),
    );
    const parts = this.storedFacts.flatMap((byClient) => byClient[clientId] ?? []);
    const facts = {
      switches: switchesInForce(
        parts.flatMap(({ switches }) => switches),
        this.cwd,
        this.projects,
      ),
      plugins: parts.flatMap(({ plugins }) => plugins),
    };
    this.factsByClient.set(clientId, facts);
    return facts;
  }

  /** The records that share one searchable text. */
  withDocument(doc: number): Capability[] {
    return this.select("doc = ?", doc);
  }

  /** Identical copies of a skill are included; see `Skill.isCopy`. */
  all(kind?: Kind): Capability[] {
    return kind ? this.select("type = ?", kind) : this.select("TRUE");
  }

  skills(): Skill[] {
    return this.all("skill").filter((record) => record.type === "skill");
  }

  /** The numbers of the texts that belong to one kind of record. */
  documentsOf(kind: Kind): Set<number> {
    const rows = this.store.sql("SELECT doc FROM records WHERE type = ?").all(kind);
    return new Set(rows.map((row) => row.doc));
  }

  /** The texts of the records that have one of these names, without reading the records. */
  documentsNamed(names: string[]): (Pick<Capability, "type" | "id" | "name"> & { doc: number })[] {
    const query = `SELECT doc, type, id, folded_name AS name FROM records
      WHERE folded_name IN (SELECT value FROM json_each(?))`;
    return this.store.sql(query).all(JSON.stringify(names.map(fold)));
  }

  /** The characters of the names and descriptions of these skills, each name counted once. */
  describedLength(names: string[]): number {
    const query = `SELECT total(size) AS size FROM (
      SELECT max(length(folded_name || (json ->> 'description'))) AS size FROM records
      WHERE folded_name IN (SELECT value FROM json_each(?)) GROUP BY folded_name)`;
    return this.store.sql(query).get(JSON.stringify(names.map(fold))).size;
  }

  /** A key for each text, which stays the same when the index is rebuilt or only a skill's other files change. */
  textKeys(): Map<number, string> {
    return new Map(
      this.store
        .sql("SELECT doc, key FROM documents")
        .all()
        .map(({ doc, key }) => [doc, key.split("\n")[0]]),
    );
  }

  /** The name and description of a text, whichever project it belongs to. */
  headingOf(doc: number): Pick<Capability, "name" | "description"> {
    const { name, description } = JSON.parse(
      this.store.sql("SELECT json FROM records WHERE doc = ?").get(doc).json,
    );
    return { name, description };
  }

  /** How many records there are of each kind, and apart from those, how many identical copies. */
  counts(): Record<Kind | "copies", number> {
    const counts = { skill: 0, tool: 0, plugin: 0, copies: 0 };
    const query = `SELECT type, is_copy, count(DISTINCT id) AS count FROM records
      WHERE project IS NULL OR project IN (SELECT value FROM json_each(?)) GROUP BY type, is_copy`;
    for (const row of this.store.sql(query).all(JSON.stringify(this.projects))) {
      counts[row.is_copy ? "copies" : (row.type as Kind)] += row.count;
    }
    return counts;
  }

  ids(): string[] {
    const rows = this.store.sql("SELECT id, project FROM records").all();
    return rows.filter((row) => this.nearness(row.project) >= 0).map((row) => row.id);
  }

  /** What was skipped or repaired while indexing. */
  diagnostics(): Diagnostic[] {
    return [SKILLS_PART, CONFIGS_PART, ...this.projects].flatMap((part) =>
      JSON.parse(
        this.store.sql("SELECT diagnostics FROM scans WHERE part = ?").get(part)?.diagnostics ?? "[]",
      ),
    );
  }

  private select(condition: string, ...values: (string | number)[]): Capability[] {
    const rows = this.store
      .sql(`SELECT project, json FROM records WHERE ${condition} ORDER BY precedence, id`)
      .all(...values);
    const near = rows.filter((row) => this.nearness(row.project) >= 0);
    const factsOf = (id: string) => this.agentFacts(id);
    // As it is for nearly every search result.
    if (near.length === 1) return [obeyingSwitches(JSON.parse(near[0].json), factsOf)];
    const records: Capability[] = near
      .sort((a, b) => this.nearness(a.project) - this.nearness(b.project))
      .map((row) => JSON.parse(row.json));
    return Array.from(groupBy(records, ({ id }) => id).values(), (group) =>
      obeyingSwitches(mergeScopes(group), factsOf),
    );
  }

  /** Negative for another project's record. */
  private nearness(project: string | null): number {
    return project === null ? this.projects.length : this.projects.indexOf(project);
  }
}

/** A server declared for both the project and the user is one server. Otherwise the nearest record hides the rest. */
function mergeScopes([nearest, ...others]: [Capability, ...Capability[]]): Capability {
  if (nearest.type !== "tool" || others.length === 0) return nearest;
  const all = [nearest, ...others].filter((record) => record.type === "tool");
  return {
    ...nearest,
    variants: all.flatMap(({ variants }) => variants),
    availability: unique(all.flatMap(({ availability }) => availability)),
  };
}
