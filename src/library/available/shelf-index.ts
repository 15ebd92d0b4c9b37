/** The index of what is not installed. It is a file of its own, so that the hook and `load` cannot come upon it. */

import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { indexFolder } from "../../catalog/store.js";
import type { Context } from "../../context.js";
import { sha256 } from "../../disk/hash.js";
import { bestEffort } from "../../disk/local-file.js";
import { type Database, openDatabase, openWithoutLocking } from "../../disk/sqlite.js";
import { isSqliteError, isUnwritable } from "../../disk/sqlite-errors.js";
import type { Match } from "../../search/document.js";
import { changeIndex } from "../../search/index-writer.js";
import { INDEX_FORMAT, TextIndex } from "../../search/text-index.js";
import { marketplaceShelves } from "./marketplaces.js";
import { repositoryShelves } from "./repositories.js";
import type { AvailableEntry, Shelf } from "./shelf.js";

export type AvailableHit = Match & { entry: AvailableEntry };

export function searchAvailable(
  context: Context,
  query: string,
  limit: number,
  isWanted: (entry: AvailableEntry) => boolean,
): AvailableHit[] {
  const search = (db: Database) => {
    const hits = new Map<string, AvailableHit>();
    const select = db.prepare("SELECT entry FROM entries WHERE doc = ?");
    for (const match of new TextIndex(db).rank(query)) {
      const entry: AvailableEntry = JSON.parse(select.get(match.doc).entry);
      if (!hits.has(entry.name) && isWanted(entry)) hits.set(entry.name, { ...match, entry });
      if (hits.size === limit) break;
    }
    return [...hits.values()];
  };
  return withIndex(context, search) ?? [];
}

export function availableEntry(context: Context, id: string): AvailableEntry | undefined {
  const row = withIndex(context, (db) =>
    db.prepare("SELECT entry FROM entries WHERE entry ->> 'id' = ?").get(id),
  );
  return row && JSON.parse(row.entry);
}

/** For an edit in a marketplace's folder that moved no stamp. */
export function dropAvailableIndex(context: Context): void {
  bestEffort(() => rmSync(indexPath(context), { force: true }));
}

function withIndex<T>(context: Context, read: (db: Database) => T): T | undefined {
  const shelves = [...repositoryShelves(context), ...marketplaceShelves(context)];
  if (shelves.length === 0) return undefined;
  const stamp = Number.parseInt(
    sha256([INDEX_FORMAT, ...shelves.map((shelf) => shelf.stamp)].join()).slice(0, 7),
    16,
  );
  const path = indexPath(context);
  const readIfCurrent = (db: Database) =>
    db.prepare("PRAGMA user_version").get().user_version === stamp ? { result: read(db) } : undefined;
  const stored = existsSync(path)
    ? unlessUnusable(() => closing(openWithoutLocking(path), readIfCurrent))
    : undefined;
  if (stored) return stored.result;
  return closing(openDatabase(":memory:"), (db) => {
    fill(db, shelves, stamp);
    unlessUnusable(() => store(db, path));
    return read(db);
  });
}

function fill(db: Database, shelves: Shelf[], stamp: number): void {
  // A stranger's clone that cannot be read must not fail the search that led here.
  const entries = shelves.flatMap((shelf) => bestEffort(shelf.read) ?? []);
  TextIndex.create(db);
  db.exec(
    `CREATE TABLE entries (doc INTEGER PRIMARY KEY, entry TEXT); PRAGMA user_version = ${stamp}; BEGIN`,
  );
  const insert = db.prepare("INSERT INTO entries VALUES (?, ?)");
  for (const [at, { body: _body, ...entry }] of entries.entries()) insert.run(at + 1, JSON.stringify(entry));
  changeIndex(db, ({ add }) => {
    for (const [at, { type, name, description, body }] of entries.entries())
      add(at + 1, { kind: type, name, description, body, tags: [], aliases: [], category: "" });
  });
  db.exec("COMMIT");
}

function store(db: Database, path: string): void {
  const scratch = `${path}.${randomUUID()}`;
  try {
    db.prepare("VACUUM INTO ?").run(scratch);
    renameSync(scratch, path);
  } finally {
    rmSync(scratch, { force: true });
  }
}

/** The file only saves time, so one that is damaged or cannot be written is done without. */
function unlessUnusable<T>(work: () => T): T | undefined {
  try {
    return bestEffort(work);
  } catch (error) {
    if (isUnwritable(error) || isSqliteError(error, "NOTADB", "CORRUPT")) return undefined;
    throw error;
  }
}

function closing<T>(db: Database, work: (db: Database) => T): T {
  try {
    return work(db);
  } finally {
    db.close();
  }
}

function indexPath(context: Context): string {
  return join(indexFolder(context), "available.sqlite");
}
