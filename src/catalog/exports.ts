/** The catalogs that other programs and people read. They hold user-level records only, and capfind never reads them back. */

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { clientsWithStore } from "../agents/clients.js";
import { groupBy, unique } from "../collections.js";
import type { Context } from "../context.js";
import { ifPresent } from "../disk/read.js";
import { collapseSpace, compareText, fold } from "../text.js";
import { byName, type Capability, isCopy, KINDS, type Skill } from "./capability.js";
import { describe } from "./describe.js";
import { CONFIGS_PART } from "./parts.js";
import { indexFolder, type Store } from "./store.js";
import { CatalogView } from "./view.js";

const ROWS_PER_PIECE = 200;

/** Times in nanoseconds exceed what a JavaScript number holds, so they pass through marked strings. */
const MARK = randomUUID();
const MARKED_NUMBER = new RegExp(`"${MARK}(-?\\d+)"`, "g");

export function exportPaths({ library }: Context) {
  return {
    capabilities: join(library, "capabilities_index.json"),
    json: join(library, "skills_index.json"),
    tsv: join(library, "skills_index.tsv"),
    markdown: join(library, "skills_index.md"),
  };
}

export function writeExports(store: Store, context: Context, seconds: number): void {
  const paths = exportPaths(context);
  // A server outlives the deletion of this folder.
  mkdirSync(indexFolder(context), { recursive: true });
  const write = (path: string, pieces: Iterable<string>) => {
    const temporary = join(indexFolder(context), "export.tmp");
    writeFileSync(temporary, "");
    for (const piece of pieces) appendFileSync(temporary, piece);
    renameSync(temporary, path);
  };
  const records = new CatalogView(store, []).all();
  const rows = skillRows(records.filter((record) => record.type === "skill"));
  const counts = Object.fromEntries(
    Array.from(
      groupBy(rows, ({ source }) => source),
      ([root, group]) => [root, group.length],
    ),
  );
  const generated_at = new Date(context.now()).toISOString();
  write(
    paths.json,
    jsonPieces("skills", rows, {
      generated_at,
      library_root: context.library,
      counts_by_root: counts,
      count: rows.length,
      skills: [],
      file_state: {},
    }),
  );
  write(paths.tsv, tsvPieces(rows));
  write(paths.markdown, [toMarkdown(rows, counts)]);

  const watched = [paths.json, ...Object.keys(store.partState(CONFIGS_PART)?.watched ?? {})].filter((path) =>
    existsSync(path),
  );
  write(
    paths.capabilities,
    jsonPieces("capabilities", capabilityRows(records), {
      schema: 1,
      indexed_at_epoch: context.now() / 1000,
      indexed_in_seconds: Number(seconds.toFixed(3)),
      active_skill_stores: clientsWithStore(context).map(({ id }) => id),
      watched_paths: watched.map((path) => ({ path, mtime_ns: statOf(path)[0] })),
      capabilities: [],
    }),
  );
}

type SkillRow = ReturnType<typeof skillRows>[number];

/** `skills` must be in scan order. */
function skillRows(skills: Skill[]) {
  const namesakes = byName(skills);
  const rows = skills.map((skill) => ({
    name: skill.name,
    category: skill.category,
    path: dirname(skill.sourcePath),
    skill_md: skill.sourcePath,
    description: skill.description,
    source: skill.source,
    canonical: namesakes.get(fold(skill.name))?.[0].source === skill.source,
    roots: unique(skill.locations.map(({ store }) => store)),
    version: skill.version,
    tags: skill.tags,
    compatible_agents: skill.compatibleAgents,
    requirements: skill.requirements,
    content_hash: skill.revision,
    realpath: skill.realFile,
    stat: statOf(skill.realFile),
  }));
  return rows.sort((a, b) => compareText(a.category, b.category) || compareText(a.name, b.name));
}

function* capabilityRows(records: Capability[]) {
  const namesakes = [...byName(records)].sort(([a], [b]) => compareText(a, b));
  for (const kind of KINDS.toSorted()) {
    for (const [, group] of namesakes) {
      const listed = group.filter((record) => record.type === kind && !isCopy(record));
      for (const record of listed.sort((a, b) => compareText(a.id, b.id))) yield describe(record, group);
    }
  }
}

function statOf(path: string): [mtimeNs: string, size: number] {
  const stats = ifPresent(() => statSync(path, { bigint: true }));
  return [MARK + (stats?.mtimeNs ?? 0), Number(stats?.size ?? 0)];
}

/** `document` with `rows` in place of its empty list `key`, in pieces: as one string, a large catalog takes 500 MB. */
function* jsonPieces(key: string, rows: Iterable<unknown>, document: object): Generator<string> {
  const opening = `\n  "${key}": [`;
  const [before, after] = toJson(document).split(opening);
  yield before + opening;
  let separator = "";
  for (const batch of inBatches(rows)) {
    // Nested as deeply as in the document, for the same indentation.
    yield separator + toJson([batch]).slice("[\n  [".length, -"\n  ]\n]\n".length);
    separator = ",";
  }
  yield (separator && "\n  ") + after;
}

function* inBatches<Row>(rows: Iterable<Row>): Generator<Row[]> {
  const batch: Row[] = [];
  for (const row of rows) if (batch.push(row) === ROWS_PER_PIECE) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(MARKED_NUMBER, "$1")}\n`;
}

function* tsvPieces(rows: SkillRow[]): Generator<string> {
  const columns = ["name", "category", "source", "skill_md", "description"] as const;
  const lineOf = (row: SkillRow) => `${columns.map((column) => tsvCell(row[column])).join("\t")}\n`;
  yield `${columns.join("\t")}\n`;
  for (const batch of inBatches(rows)) yield batch.map(lineOf).join("");
}

/** To a spreadsheet, a leading quote opens a string and `=`, `+`, `-` or `@` a formula. An apostrophe keeps it text. */
function tsvCell(value: string): string {
  return value.replace(/[\p{Cc}\u2028\u2029]/gu, " ").replace(/^(?=\s*["=+@-])/, "'");
}

function toMarkdown(rows: SkillRow[], counts: Record<string, number>): string {
  const text = (value: string) =>
    collapseSpace(value.replace(/\p{Cc}/gu, " ")).replace(/[\\`*[\]<>]/g, "\\$&");
  const sections = Array.from(groupBy(rows, ({ category }) => category)).flatMap(([category, group]) => [
    `\n## ${text(category)}\n`,
    ...group.map((row) => `- **${text(row.name)}**: ${text(row.skill_md)}`),
  ]);
  return [
    "# Skills\n",
    "This list is for people. Do not put it in a prompt: an agent should call `capfind search` instead.\n",
    ...Object.entries(counts).map(([root, count]) => `- ${text(root)}: ${count}`),
    ...sections,
    "",
  ].join("\n");
}
