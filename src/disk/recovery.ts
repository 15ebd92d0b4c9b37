import { mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../errors.js";
import { isOccupied } from "./fingerprint.js";
import { backupPath, pruneHistory, receiptPath } from "./history.js";
import {
  discardJournal,
  journalPath,
  type Ledger,
  type Receipt,
  scratchPaths,
  writeJournal,
} from "./journal.js";
import { unswap } from "./swap.js";
import { copyTree, deleteIfEmpty, deleteTree } from "./tree.js";

/**
 * Brings a journal to its end: an applied one is filed in the history, and any other is rolled back.
 * Every part can be interrupted and run again. The caller holds the lock.
 */
export function settle(ledger: Ledger, journal: Receipt): Receipt {
  const isUnfinished = journal.state === "staging" || journal.state === "swapping";
  const receipt = isUnfinished ? rollBack(ledger, journal) : journal;
  if (receipt.state === "applied" || receipt.kept.length > 0) fileReceipt(ledger, receipt);
  else leaveNoTrace(ledger, receipt);
  return receipt;
}

function rollBack(ledger: Ledger, journal: Receipt): Receipt {
  const swapped = journal.state === "swapping" ? journal.changes : [];
  const kept = swapped.filter((change, index) => !unswap(change, scratchPaths(journal, change, index)));
  const receipt: Receipt = { ...journal, state: "interrupted", kept: kept.map(({ path }) => path) };
  if (kept.length > 0) writeJournal(ledger, receipt);
  return receipt;
}

function leaveNoTrace(ledger: Ledger, journal: Receipt): void {
  journal.changes.forEach((change, index) => {
    const { staged, aside } = scratchPaths(journal, change, index);
    deleteTree(aside);
    deleteTree(staged);
  });
  journal.created_folders.toReversed().forEach(deleteIfEmpty);
  discardJournal(ledger);
}

function fileReceipt(ledger: Ledger, receipt: Receipt): void {
  const path = receiptPath(ledger, receipt.id);
  const isApplied = receipt.state === "applied";
  // Backups of configs can hold secrets.
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  receipt.changes.forEach((change, index) => {
    const { staged, aside } = scratchPaths(receipt, change, index);
    const hasMoved = isApplied && change.from !== undefined;
    if (!hasMoved && isOccupied(aside)) keepBackup(aside, backupPath(ledger, receipt.id, index));
    deleteTree(aside);
    deleteTree(staged);
  });
  (isApplied ? receipt.pruned_folders : receipt.created_folders.toReversed()).forEach(deleteIfEmpty);
  pruneHistory(ledger);
  renameSync(journalPath(ledger), path);
}

function keepBackup(aside: string, backup: string): void {
  if (isOccupied(backup)) return;
  try {
    renameSync(aside, backup);
  } catch (error) {
    // A read-only folder cannot be given another parent.
    if (systemCode(error) !== "EXDEV" && systemCode(error) !== "EACCES") throw error;
    const draft = `${backup}.new`;
    deleteTree(draft);
    copyTree(aside, draft, { replacesOriginal: true });
    renameSync(draft, backup);
  }
}
