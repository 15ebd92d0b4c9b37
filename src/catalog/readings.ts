import type { Store } from "./store.js";

/** Remembers what was read from each path, so that a refresh opens only what has changed. */
export class Readings {
  private readonly unused = new Map<string, { stamp: string; value: string }>();

  constructor(
    private readonly store: Store,
    private readonly part: string,
  ) {
    for (const row of store.sql("SELECT path, stamp, value FROM readings WHERE part = ?").all(part)) {
      this.unused.set(row.path, row);
    }
  }

  /** `read` must return plain data. */
  get<T>(path: string, stamp: string, read: () => T): T {
    const known = this.unused.get(path);
    this.unused.delete(path);
    if (known?.stamp === stamp) return JSON.parse(known.value);
    const json = JSON.stringify(read());
    this.store.sql("REPLACE INTO readings VALUES (?, ?, ?, ?)").run(this.part, path, stamp, json);
    // Not the value itself: V8 keeps a whole file's text alive for as long as a name sliced from it is.
    return JSON.parse(json);
  }

  forgetUnused(): void {
    for (const path of this.unused.keys()) {
      this.store.sql("DELETE FROM readings WHERE part = ? AND path = ?").run(this.part, path);
    }
  }
}
