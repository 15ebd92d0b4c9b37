import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Context } from "../context.js";
import { type Database, openDatabase, type Statement } from "../disk/sqlite.js";
import { isSqliteError } from "../disk/sqlite-errors.js";
import { systemCode } from "../errors.js";
import { INDEX_FORMAT, TextIndex } from "../search/text-index.js";
import type { PartState } from "./parts.js";

/** Raise this when the tables, the records or the parser's results change. The index then starts afresh. */
const STORE_FORMAT = 4;

const TABLES = `
  CREATE TABLE parts (name TEXT PRIMARY KEY, state TEXT NOT NULL);
  CREATE TABLE scans (part TEXT PRIMARY KEY, summary TEXT NOT NULL, diagnostics TEXT NOT NULL);
  CREATE TABLE readings (part TEXT, path TEXT, stamp TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (part, path));
  CREATE TABLE documents (doc INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE);
  CREATE TABLE records (
    row INTEGER PRIMARY KEY, part TEXT NOT NULL, id TEXT NOT NULL, type TEXT NOT NULL, folded_name TEXT NOT NULL,
    is_copy INTEGER NOT NULL, project TEXT, precedence INTEGER NOT NULL, doc INTEGER NOT NULL, json TEXT NOT NULL);
  CREATE INDEX records_by_doc ON records (doc, precedence, id);
  CREATE INDEX records_by_type ON records (type, is_copy, id, project, doc);
  CREATE INDEX records_by_name ON records (folded_name);
  CREATE TABLE ids (folded_id TEXT, row INTEGER, PRIMARY KEY (folded_id, row)) WITHOUT ROWID;
  CREATE TABLE folder_names (folded_name TEXT, row INTEGER, PRIMARY KEY (folded_name, row)) WITHOUT ROWID;
  CREATE TABLE agent_facts (part TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL);`;

/** Records and posting lists are large, and would leave much of the default 4 KiB unused. */
const PAGE_BYTES = 16 * 1024;
const READ_WAIT_MS = 5000;
/** Filled only as pages are read. It keeps the common words' postings at hand in a server. */
const CACHE_KIB = 32 * 1024;

/** Holds only what can be rebuilt. */
export function indexFolder(context: Context): string {
  return join(context.library, ".index");
}

/** The format is in the name, so that two releases running side by side never share a file. */
export function indexFile(context: Context): string {
  return join(indexFolder(context), `catalog-${STORE_FORMAT}-${INDEX_FORMAT}.sqlite`);
}

/** The SQLite file. Readers see the last commit and never wait for the one writer. */
export class Store {
  private readonly inode?: number;
  private readonly statements = new Map<string, Statement>();
  private textIndex?: TextIndex;
  private hasTables = false;

  constructor(
    private readonly path: string,
    readonly db: Database = openIndex(path),
  ) {
    this.db.exec(`PRAGMA busy_timeout = ${READ_WAIT_MS}`);
    this.inode = statSync(path, { throwIfNoEntry: false })?.ino;
  }

  get text(): TextIndex {
    if (!this.textIndex) {
      this.db.exec(`PRAGMA cache_size = -${CACHE_KIB}`);
      this.textIndex = new TextIndex(this.db);
    }
    return this.textIndex;
  }

  get isBuilt(): boolean {
    this.hasTables ||= this.sql("PRAGMA user_version").get().user_version > 0;
    return this.hasTables;
  }

  sql(text: string): Statement {
    const statement = this.statements.get(text) ?? this.db.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }

  partState(name: string): PartState | undefined {
    const row = this.isBuilt ? this.sql("SELECT state FROM parts WHERE name = ?").get(name) : undefined;
    return row && JSON.parse(row.state);
  }

  mark(name: string): string | undefined {
    return this.sql("SELECT value FROM marks WHERE name = ?").get(name)?.value;
  }

  setMark(name: string, value: string): void {
    this.sql("REPLACE INTO marks VALUES (?, ?)").run(name, value);
  }

  /** Everything that `work` reads comes from one commit. */
  read<T>(work: () => T): T {
    return this.transaction("BEGIN", work);
  }

  waitingAtMost<T>(waitMs: number, work: () => T): T {
    this.db.exec(`PRAGMA busy_timeout = ${waitMs}`);
    try {
      return work();
    } finally {
      this.db.exec(`PRAGMA busy_timeout = ${READ_WAIT_MS}`);
    }
  }

  /** All or nothing, so a failed refresh keeps the last good index. Waits `waitMs` for another writer. */
  write<T>(waitMs: number, work: () => T): T {
    this.db.exec(
      `PRAGMA busy_timeout = ${waitMs}; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -${CACHE_KIB}`,
    );
    try {
      if (!this.isBuilt) this.useWriteAheadLog(waitMs);
      return this.transaction("BEGIN IMMEDIATE", () => {
        if (!this.isBuilt) this.createTables();
        return work();
      });
    } finally {
      this.db.exec(`PRAGMA busy_timeout = ${READ_WAIT_MS}`);
    }
  }

  close(): void {
    this.db.close();
  }

  /** Closes and deletes a damaged index, unless another process has replaced it already. False if it cannot. */
  discard(): boolean {
    this.close();
    if (statSync(this.path, { throwIfNoEntry: false })?.ino !== this.inode) return true;
    try {
      for (const suffix of ["-wal", "-shm", ""]) rmSync(this.path + suffix, { force: true });
      return true;
    } catch (error) {
      if (systemCode(error) === undefined) throw error;
      return false;
    }
  }

  private transaction<T>(begin: string, work: () => T): T {
    this.sql(begin).run();
    try {
      const result = work();
      this.sql("COMMIT").run();
      return result;
    } catch (error) {
      if (this.db.isTransaction) this.db.exec("ROLLBACK");
      this.hasTables = false;
      this.textIndex = undefined;
      throw error;
    }
  }

  /** When two processes switch at once, SQLite refuses one without waiting. */
  private useWriteAheadLog(waitMs: number): void {
    for (const deadline = performance.now() + waitMs; ; ) {
      try {
        this.db.exec(`PRAGMA page_size = ${PAGE_BYTES}; PRAGMA journal_mode = WAL`);
        return;
      } catch (error) {
        if (!isSqliteError(error, "BUSY") || performance.now() > deadline) throw error;
      }
    }
  }

  private createTables(): void {
    this.db.exec(`${TABLES} PRAGMA user_version = 1`);
    TextIndex.create(this.db);
  }
}

function openIndex(path: string): Database {
  if (mkdirSync(dirname(path), { recursive: true })) writeFileSync(join(dirname(path), ".gitignore"), "*\n");
  return openDatabase(path);
}
