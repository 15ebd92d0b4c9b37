import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../context.js";
import { type Database, openDatabase } from "../../disk/sqlite.js";
import { isSqliteError } from "../../disk/sqlite-errors.js";
import { CapfindError, messageOf } from "../../errors.js";
import { type Model, semanticFolder } from "./settings.js";

/** Raise this when the text that is embedded, or its encoding, changes. */
const VECTOR_FORMAT = 2;

/**
 * One model's vectors, a byte a dimension, by the key of their text. They have a file of their own, so they
 * outlive a rebuilt index and embedding never holds its lock.
 */
export class VectorStore {
  private readonly path: string;

  constructor(context: Context, { digest }: Model) {
    mkdirSync(semanticFolder(context), { recursive: true });
    this.path = join(semanticFolder(context), `vectors-${VECTOR_FORMAT}-${digest.slice(0, 16)}.sqlite`);
  }

  keys(): Set<string> {
    return this.open(
      (db) =>
        new Set(
          db
            .prepare("SELECT key FROM vectors")
            .all()
            .map(({ key }) => key),
        ),
    );
  }

  all(): Map<string, Int8Array> {
    const rows = this.open((db) => db.prepare("SELECT key, vector FROM vectors").all());
    return new Map(
      rows.map(({ key, vector }) => [key, new Int8Array(vector.buffer, vector.byteOffset, vector.length)]),
    );
  }

  add(vectors: Map<string, Float32Array>): void {
    this.open((db) => {
      const insert = db.prepare("REPLACE INTO vectors VALUES (?, ?)");
      db.exec("BEGIN IMMEDIATE");
      for (const [key, vector] of vectors) insert.run(key, new Uint8Array(quantise(vector).buffer));
      db.exec("COMMIT");
    });
  }

  keepOnly(keys: string[]): void {
    this.open((db) =>
      db
        .prepare("DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))")
        .run(JSON.stringify(keys)),
    );
  }

  /** A damaged file is deleted, and its vectors are then missing like any others. */
  private open<T>(use: (db: Database) => T, mayDiscard = true): T {
    let db: Database | undefined;
    try {
      db = openDatabase(this.path);
      db.exec(`PRAGMA busy_timeout = 5000;
        CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)`);
      return use(db);
    } catch (cause) {
      if (isSqliteError(cause, "BUSY", "READONLY", "IOERR", "FULL", "CANTOPEN")) {
        const message = `The vectors in ${this.path} cannot be used: ${messageOf(cause)}.`;
        const hint = "Check that the folder is writable and its disk has room.";
        throw new CapfindError("EXECUTION_FAILED", message, hint, { cause });
      }
      if (!mayDiscard || !isSqliteError(cause, "CORRUPT", "NOTADB")) throw cause;
    } finally {
      db?.close();
    }
    rmSync(this.path, { force: true });
    return this.open(use, false);
  }
}

export function quantise(vector: Float32Array): Int8Array {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}
