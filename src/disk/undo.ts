import { CapfindError } from "../errors.js";
import { type Fingerprint, fingerprint } from "./fingerprint.js";
import { backupPath, HISTORY_LENGTH, readHistory, readReceipt } from "./history.js";
import type { Change, Ledger, Receipt } from "./journal.js";
import type { Plan, Step } from "./plan.js";

export interface UndoOptions {
  /** Default: the latest change that is neither an undo nor undone. */
  id?: number;
  /** Also replaces what has changed since. That content goes into the history in turn. */
  force?: boolean;
}

/** The plan that puts back what a change replaced. Run it with `transact`, like any other. */
export function planUndo(ledger: Ledger, { id, force = false }: UndoOptions = {}): Plan {
  const receipt = findReceipt(ledger, id);
  const steps = receipt.changes.map((change, index) => {
    const found = fingerprint(change.path);
    if (found !== change.after && !force) throw changedSince(ledger, receipt, change.path);
    return reverse(change, found, backupPath(ledger, receipt.id, index));
  });
  return {
    summary: `Undo ${receipt.id}: ${receipt.summary}`,
    undoes: receipt.id,
    steps: [
      ...steps,
      ...receipt.pruned_folders.map((path): Step => ({ kind: "folder", path })),
      ...receipt.created_folders.map((path): Step => ({ kind: "prune", path })),
    ],
  };
}

/** The history, newest first, with the undo that currently reverses each change. */
export function* readUndoableHistory(ledger: Ledger): Generator<{ receipt: Receipt; undoneBy?: number }> {
  const undos = new Map<number, number>();
  for (const receipt of readHistory(ledger)) {
    const undoneBy = undos.get(receipt.id);
    const stands = receipt.state === "applied" && undoneBy === undefined;
    if (stands && receipt.undoes !== undefined) undos.set(receipt.undoes, receipt.id);
    yield { receipt, undoneBy };
  }
}

function findReceipt(ledger: Ledger, id: number | undefined): Receipt {
  const receipt = id === undefined ? latestStanding(ledger) : readReceipt(ledger, id);
  if (receipt?.state === "applied") return receipt;
  throw new CapfindError(
    "NOT_FOUND",
    id === undefined ? "There is no change to undo." : `There is no applied change ${id} to undo.`,
    `Run \`capfind history\` to see the last ${HISTORY_LENGTH} changes.`,
  );
}

function latestStanding(ledger: Ledger): Receipt | undefined {
  for (const { receipt, undoneBy } of readUndoableHistory(ledger)) {
    if (receipt.state === "applied" && undoneBy === undefined && receipt.undoes === undefined) return receipt;
  }
  return undefined;
}

function reverse({ path, from, before }: Change, expect: Fingerprint, backup: string): Step {
  if (from !== undefined) return { kind: "move", from: path, path: from, expect };
  if (before === "absent") return { kind: "remove", path, expect };
  return { kind: "copy", from: backup, path, verify: before, expect };
}

function changedSince(ledger: Ledger, receipt: Receipt, path: string): CapfindError {
  const history = [...readUndoableHistory(ledger)];
  const undoneBy = history.find((entry) => entry.receipt.id === receipt.id)?.undoneBy;
  if (undoneBy !== undefined) {
    const hint = `Run \`capfind undo ${undoneBy}\` to apply it again.`;
    return new CapfindError("CONFLICT", `Change ${receipt.id} has already been undone.`, hint);
  }
  const later = history.find(
    ({ receipt: other, undoneBy }) =>
      other.id > receipt.id &&
      undoneBy === undefined &&
      other.undoes === undefined &&
      other.changes.some((change) => change.path === path || change.from === path),
  )?.receipt;
  return new CapfindError(
    "CONFLICT",
    `${path} has changed since change ${receipt.id} (${receipt.summary}).`,
    later
      ? `Undo change ${later.id} (${later.summary}) first.`
      : "Add --force to undo it anyway; what is there now is then kept in the history.",
  );
}
