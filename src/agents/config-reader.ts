import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../disk/read.js";
import { type Diagnostic, skipped } from "../errors.js";
import { readConfig, type Table } from "./config-file.js";

/** Reads many configs, each once, turning each fault into a diagnostic. */
export class ConfigReader {
  readonly diagnostics: Diagnostic[] = [];
  private readonly tables = new Map<string, Table | undefined>();

  /** `onRead` hears of a path just before it is first read. */
  constructor(private readonly onRead?: (path: string) => void) {}

  read(path: string): Table | undefined {
    if (!this.tables.has(path)) {
      this.tables.set(
        path,
        this.attempt(path, () => readConfig(path)),
      );
    }
    return this.tables.get(path);
  }

  /** The paths of the folders in `folder`. */
  foldersIn(folder: string): string[] {
    const entries = this.attempt(folder, () => ifPresent(() => readdirSync(folder, { withFileTypes: true })));
    return (entries ?? [])
      .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
      .map((entry) => join(folder, entry.name))
      .sort();
  }

  private attempt<T>(path: string, read: () => T): T | undefined {
    this.onRead?.(path);
    try {
      return read();
    } catch (error) {
      this.diagnostics.push(skipped(path, error));
      return undefined;
    }
  }
}
