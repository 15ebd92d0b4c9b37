/** Where learned words are kept: one SQLite file, apart from the index, so that it outlives a rebuild. */

import { existsSync, mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Capability } from "../catalog/capability.js";
import type { Context } from "../context.js";
import { ifPresent } from "../disk/read.js";
import { type Database, openDatabase } from "../disk/sqlite.js";
import { isSqliteError } from "../disk/sqlite-errors.js";
import { asCapfindError, CapfindError, messageOf, systemCode } from "../errors.js";
import { fold } from "../text.js";

const FORMAT = 1;
const IN_MEMORY = ":memory:";

/** A lesson is all that was learned about one skill or tool. */
const TABLES = `
  CREATE TABLE lessons (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL, server TEXT,
    examples REAL NOT NULL DEFAULT 0, misses REAL NOT NULL DEFAULT 0, strength REAL NOT NULL DEFAULT 0,
    taught_at INTEGER NOT NULL);
  CREATE TABLE words (
    term TEXT, lesson INTEGER, word TEXT NOT NULL, count REAL NOT NULL, PRIMARY KEY (term, lesson)) WITHOUT ROWID;
  CREATE TABLE seen (digest INTEGER NOT NULL UNIQUE, lesson INTEGER NOT NULL);
  CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT};`;

const WAIT_MS = 10_000;

function learningFolder(context: Context): string {
  return join(context.library, ".learned");
}

function storePath(context: Context): string {
  return join(learningFolder(context), "words.sqlite");
}

/** capfind goes on learning while this file exists. It is no setting, since settings travel to other machines. */
function switchPath(context: Context): string {
  return join(learningFolder(context), "enabled");
}

export function isLearning(context: Context): boolean {
  return existsSync(switchPath(context));
}

/** Call it once there is a store. */
export function setLearning(context: Context, enabled: boolean): void {
  if (enabled) writeFileSync(switchPath(context), "");
  else rmSync(switchPath(context), { force: true });
}

export function eraseStore(context: Context): void {
  setLearning(context, false);
  // Windows does not delete a file that a running server has open, but lets it be emptied.
  ifPresent(() => truncateSync(storePath(context)));
  try {
    rmSync(learningFolder(context), { recursive: true, force: true });
  } catch (error) {
    if (context.platform !== "win32" || systemCode(error) === undefined) throw error;
  }
}

/** Copies of a skill share a lesson, which stays when the skill moves. */
export function lessonKey({ type, id, name }: Pick<Capability, "type" | "id" | "name">): string {
  return type === "skill" ? `skill ${fold(name)}` : id;
}

/** Gives nothing if nothing was ever learned. */
export function readStore<T>(context: Context, read: (db: Database) => T, waitMs = WAIT_MS): T | undefined {
  const path = storePath(context);
  if (!existsSync(path)) return undefined;
  return inTransaction(path, `PRAGMA busy_timeout = ${waitMs}; BEGIN`, (db) =>
    hasTables(db, path) ? read(db) : undefined,
  );
}

/** All of `change` is stored, or none. */
export function changeStore<T>(context: Context, change: (db: Database) => T, dryRun = false): T {
  const path = dryRun && !existsSync(storePath(context)) ? IN_MEMORY : storePath(context);
  if (!dryRun) createLearningFolder(context);
  const begin = `PRAGMA busy_timeout = ${WAIT_MS}; PRAGMA secure_delete = ON; BEGIN IMMEDIATE`;
  return inTransaction(path, begin, (db) => {
    if (!hasTables(db, path)) db.exec(TABLES);
    const result = change(db);
    if (!dryRun) db.exec("COMMIT");
    return result;
  });
}

/** Only its owner can open it, and git ignores it. */
function createLearningFolder(context: Context): void {
  const folder = learningFolder(context);
  mkdirSync(context.library, { recursive: true });
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** Their table is made when a model first needs it. */
export function hasVectors(db: Database): boolean {
  return db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'vectors'").get() !== undefined;
}

export function readNote<T>(db: Database, name: string): T | undefined {
  const row = db.prepare("SELECT json FROM notes WHERE name = ?").get(name);
  return row && JSON.parse(row.json);
}

export function writeNote(db: Database, name: string, value: unknown): void {
  db.prepare("REPLACE INTO notes VALUES (?, ?)").run(name, JSON.stringify(value));
}

/** Learning never fails a search or a load. `capfind learn` names what is wrong. */
export function orNothing(error: unknown): undefined {
  if (!asCapfindError(error)) throw error;
  return undefined;
}

function inTransaction<T>(path: string, begin: string, work: (db: Database) => T): T {
  let db: Database | undefined;
  try {
    db = connectionTo(path);
    db.exec(begin);
    return work(db);
  } catch (cause) {
    if (isSqliteError(cause, "BUSY"))
      throw new CapfindError("BUSY", `Another process is writing ${path}.`, "Try again.", { cause });
    if (isSqliteError(cause, "CORRUPT", "NOTADB"))
      throw new CapfindError(
        "DAMAGED_STATE",
        `${path} is damaged.`,
        "`capfind learn --forget` starts afresh.",
      );
    if (db && !(cause instanceof Error && "errcode" in cause)) throw cause;
    throw new CapfindError("EXECUTION_FAILED", `${path}: ${messageOf(cause)}`, "Check that path.", { cause });
  } finally {
    if (db?.isTransaction) db.exec("ROLLBACK");
  }
}

let connection: { path: string; inode?: number; db: Database } | undefined;

/** Kept for the next search: a closed connection holds its file until its statements are garbage collected. */
function connectionTo(path: string): Database {
  const inodeOf = () => statSync(path, { throwIfNoEntry: false })?.ino;
  if (path === IN_MEMORY) return openDatabase(path);
  if (connection?.path !== path || connection.inode !== inodeOf()) {
    const db = openDatabase(path);
    connection?.db.close();
    connection = { path, inode: inodeOf(), db };
  }
  return connection.db;
}

function hasTables(db: Database, path: string): boolean {
  const found = db.prepare("PRAGMA user_version").get().user_version;
  if (found <= FORMAT) return found === FORMAT;
  const message = `${path} has format ${found}, and this release reads up to ${FORMAT}.`;
  throw new CapfindError("UNSUPPORTED_FORMAT", message, "Upgrade capfind. The file was left as it is.");
}
