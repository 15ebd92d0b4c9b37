import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { asCapfindError } from "../errors.js";
import { isRecord, type Ledger, RECEIPT_FORMAT, type Receipt } from "./journal.js";
import { ifPresent } from "./read.js";
import { readState } from "./state-file.js";
import { deleteTree } from "./tree.js";

/** How many of the latest changes are always kept. */
export const HISTORY_LENGTH = 200;

/** Receipts, newest first, each read only when it is reached. */
export function* readHistory(ledger: Ledger): Generator<Receipt> {
  for (const id of recordedIds(ledger)) {
    const receipt = readReceipt(ledger, id);
    if (receipt) yield receipt;
  }
}

function readReceipt(ledger: Ledger, id: number): Receipt | undefined {
  return readState(receiptPath(ledger, id), RECEIPT_FORMAT);
}

export function nextId(ledger: Ledger): number {
  return (recordedIds(ledger)[0] ?? 0) + 1;
}

export function receiptPath(ledger: Ledger, id: number): string {
  return join(ledger.folder, "history", String(id), "receipt.json");
}

/** Where the old content of a receipt's `changes[index]` is kept. */
export function backupPath(ledger: Ledger, id: number, index: number): string {
  return join(dirname(receiptPath(ledger, id)), `before-${index}`);
}

/** Forgets the change that the newest has pushed out, unless its backups may be the only copy of someone's work. */
export function pruneHistory(ledger: Ledger): void {
  const id = recordedIds(ledger)[HISTORY_LENGTH];
  if (id === undefined || (ledger.records && mayHoldWork(ledger, id))) return;
  // The receipt goes first, so that a change with half of its backups is never offered for undo.
  deleteTree(receiptPath(ledger, id));
  deleteTree(dirname(receiptPath(ledger, id)));
}

function mayHoldWork(ledger: Ledger, id: number): boolean {
  try {
    const changes = readReceipt(ledger, id)?.changes;
    return (
      changes?.some(({ path, before }) => /^(file|folder):/.test(before) && !isRecord(ledger, path)) ?? true
    );
  } catch (error) {
    // `doctor` reports a damaged receipt. It must not stop every later change.
    if (asCapfindError(error) === undefined) throw error;
    return true;
  }
}

function recordedIds(ledger: Ledger): number[] {
  const names = ifPresent(() => readdirSync(join(ledger.folder, "history"))) ?? [];
  return names
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => b - a);
}
