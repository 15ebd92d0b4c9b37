import { CapfindError, messageOf } from "../errors.js";
import { type Database, openDatabase } from "./sqlite.js";

/**
 * Runs `work` while no other process or thread holds the lock file at `path`.
 *
 * The lock is an exclusive SQLite transaction, which is a lock of the operating system on every platform.
 * It ends with its holder, so there is no stale lock to detect and no slow holder to rob.
 */
export function withLock<T>(path: string, waitMs: number, work: () => T): T {
  const lock = acquire(path, waitMs);
  try {
    return work();
  } finally {
    lock.close();
  }
}

function acquire(path: string, waitMs: number): Database {
  let lock: Database | undefined;
  try {
    lock = openDatabase(path);
    lock.exec(`PRAGMA busy_timeout = ${Math.ceil(waitMs)}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    return lock;
  } catch (cause) {
    lock?.close();
    if (messageOf(cause).includes("database is locked")) {
      const hint = "Wait for it to finish, then try again.";
      throw new CapfindError("BUSY", `Another process is making a change and holds ${path}.`, hint, {
        cause,
      });
    }
    const hint =
      "Check its permissions. It holds no data, so it can be deleted while capfind is not running.";
    throw new CapfindError("EXECUTION_FAILED", `Cannot lock ${path}: ${messageOf(cause)}`, hint, { cause });
  }
}
