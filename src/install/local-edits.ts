import type { Context } from "../context.js";
import { fingerprint } from "../disk/fingerprint.js";
import { readHistory } from "../disk/history.js";
import { libraryLedger } from "../disk/journal.js";
import { realEntry } from "../disk/real-path.js";
import { CapfindError } from "../errors.js";
import { compareFiles, describeChanges, type FileDigests } from "./digest.js";

/** Marks the receipts of changes that put nothing but a source's content in place. */
export const INSTALL_RECEIPT = "install";

/** Stops a change that would take a person's edits out of a skill's folder. */
export class EditGuard {
  private placed: Set<string> | undefined;

  constructor(
    private readonly context: Context,
    private readonly force: boolean,
  ) {}

  check(folder: string, expected: FileDigests, found: FileDigests): void {
    const edits = compareFiles(expected, found);
    if (this.force || edits.length === 0 || this.isAsPlaced(folder)) return;
    throw new CapfindError(
      "LOCAL_EDITS",
      `${folder} has local edits: ${describeChanges(edits)}.`,
      "Add --force to go ahead anyway; `capfind undo` then brings them back.",
    );
  }

  /** After a pull, a folder differs from the new lock although nobody has touched it. */
  private isAsPlaced(folder: string): boolean {
    this.placed ??= new Set(
      [...readHistory(libraryLedger(this.context))]
        .filter(({ data }) => data === INSTALL_RECEIPT)
        .flatMap(({ changes }) => changes.map(({ path, after }) => `${after} ${path}`)),
    );
    return this.placed.has(`${fingerprint(folder)} ${realEntry(folder)}`);
  }
}
