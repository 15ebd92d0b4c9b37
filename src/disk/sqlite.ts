import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";

export type Database = DatabaseSyncInstance;
export type Statement = StatementSyncInstance;

/** The one door to SQLite. The package mirrors `node:sqlite`, which Node 20 lacks. */
export function openDatabase(path: string): Database {
  return new DatabaseSync(path);
}
