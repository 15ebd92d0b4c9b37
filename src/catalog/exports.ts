/** The catalogs that other programs and people read. They hold user-level records only, and capfind never reads them back. */

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLIENTS, storeOf } from "../agents/clients.js";
import { groupBy, unique } from "../collections.js";
import type { Context } from "../context.js";
import { ifPresent } from "../disk/read.js";
import { collapseSpace, compareText, fold } from "../text.js";
import { byName, type Capability, isCopy, type Skill } from "./capability.js";
import { describe } from "./describe.js";
import { CONFIGS_PART } from "./parts.js";
import { indexFolder, type Store } from "./store.js";
import { CatalogView } from "./view.js";

const ROWS_PER_PIECE = 200;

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
  write(paths.tsv, [toTsv(rows)]);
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
      active_skill_stores: CLIENTS.filter((client) => existsSync(storeOf(context, client))).map(
        ({ id }) => id,
      ),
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

function capabilityRows(records: Capability[]) {
  return [...byName(records)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, group]) =>
      group
        .filter((record) => !isCopy(record))
        .sort((a, b) => compareText(a.id, b.id))
        .map((record) => describe(record, group)),
    )
    .sort((a, b) => compareText(a.type, b.type));
}

function statOf(path: string): [mtimeNs: bigint, size: number] {
  const stats = ifPresent(() => statSync(path, { bigint: true }));
  return [stats?.mtimeNs ?? 0n, Number(stats?.size ?? 0)];
}

/** `document` with `rows` in place of its empty list `key`, in pieces: as one string, a large catalog takes 500 MB. */
function* jsonPieces(key: string, rows: unknown[], document: object): Generator<string> {
  const opening = `\n  "${key}": [`;
  const [before, after] = toJson(document).split(opening);
  yield before + opening;
  for (let start = 0; start < rows.length; start += ROWS_PER_PIECE) {
    // Nested as deeply as in the document, for the same indentation.
    const nested = toJson([rows.slice(start, start + ROWS_PER_PIECE)]);
    yield (start > 0 ? "," : "") + nested.slice("[\n  [".length, -"\n  ]\n]\n".length);
  }
  yield (rows.length > 0 ? "\n  " : "") + after;
}

/** Times in nanoseconds exceed what a JavaScript number holds, so they pass through marked strings. */
function toJson(value: unknown): string {
  const mark = randomUUID();
  const text = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? mark + item : item), 2);
  return `${text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1")}\n`;
}

function toTsv(rows: SkillRow[]): string {
  const columns = ["name", "category", "source", "skill_md", "description"] as const;
  const lines = rows.map((row) => columns.map((column) => row[column].replace(/\p{Cc}/gu, " ")));
  return [columns, ...lines].map((cells) => `${cells.join("\t")}\n`).join("");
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
