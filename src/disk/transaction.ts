import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { asCapfindError, CapfindError, messageOf, systemCode } from "../errors.js";
import { nextId } from "./history.js";
import {
  type Change,
  checkConfined,
  isRecord,
  type Ledger,
  type Receipt,
  readJournal,
  scratchPaths,
  writeJournal,
} from "./journal.js";
import { withLock } from "./lock.js";
import type { CopyStep, Plan, RemoveStep, WriteStep } from "./plan.js";
import { decodeText } from "./read.js";
import { settle } from "./recovery.js";
import { type Operation, type ResolvedPlan, resolvePlan } from "./resolve-plan.js";
import { compareEntries, type EntryEdit, parseShared, readShared, type SharedFile } from "./shared-file.js";
import { stage, swap } from "./swap.js";

export { type Ledger, libraryLedger, type Receipt } from "./journal.js";

export interface TransactOptions {
  /** Plans and checks the preconditions, but takes no lock and writes nothing. */
  dryRun?: boolean;
  /** How long to wait for another writer before failing with `BUSY`. Default: two minutes. */
  waitMs?: number;
  /** Each step counts twice: once staged, once in place. */
  onProgress?: (done: number, total: number) => void;
}

export interface Transaction<P extends Plan> {
  plan: P;
  /** What was changed or, in a dry run, would be. */
  changes: Change[];
  /** Absent for a dry run, and when the disk already was as planned. */
  receipt?: Receipt;
  /** The unfinished transaction that had to be settled first. */
  recovered?: Receipt;
}

const DEFAULT_WAIT_MS = 120_000;

/**
 * Applies a plan wholly or not at all, whatever fails and whenever the process is killed.
 *
 * `makePlan` runs under the lock and after recovery, so no other writer changes what it has read.
 * It must not start another transaction.
 */
export function transact<P extends Plan>(
  ledger: Ledger,
  makePlan: () => P,
  options: TransactOptions = {},
): Transaction<P> {
  if (options.dryRun) {
    const plan = makePlan();
    const journal = startJournal(ledger, plan, resolvePlan(plan.steps));
    checkConfined(ledger, journal);
    return { plan, changes: journal.changes };
  }
  return exclusively(ledger, options, () => {
    const recovered = settlePending(ledger);
    const plan = makePlan();
    const receipt = apply(ledger, plan, options);
    return { plan, changes: receipt?.changes ?? [], receipt, recovered };
  });
}

/** Settles an unfinished transaction, as the next write would, and gives its journal. */
export function recover(ledger: Ledger, options: Pick<TransactOptions, "waitMs"> = {}): Receipt | undefined {
  return readJournal(ledger) && exclusively(ledger, options, () => settlePending(ledger));
}

/** The journal that a dead or failed process left. One whose writer is still at work does not count. */
export function abandonedJournal(ledger: Ledger): Receipt | undefined {
  try {
    return readJournal(ledger) && exclusively(ledger, { waitMs: 0 }, () => readJournal(ledger));
  } catch (error) {
    if (error instanceof CapfindError && error.code === "BUSY") return undefined;
    throw error;
  }
}

function exclusively<T>(ledger: Ledger, { waitMs = DEFAULT_WAIT_MS }: TransactOptions, work: () => T): T {
  try {
    mkdirSync(ledger.folder, { recursive: true });
    return withLock(join(ledger.folder, "lock"), waitMs, work);
  } catch (error) {
    throw asCapfindError(error) ?? error;
  }
}

function apply(ledger: Ledger, plan: Plan, options: TransactOptions): Receipt | undefined {
  const resolved = resolvePlan(plan.steps);
  if (Object.values(resolved).every((list) => list.length === 0)) return undefined;
  const journal = startJournal(ledger, plan, resolved);
  checkConfined(ledger, journal);
  for (const operation of resolved.operations) operation.change.entries = editedEntries(ledger, operation);
  try {
    commit(ledger, journal, resolved.operations, options);
  } catch (error) {
    // A failure takes the same road as a kill: the journal on disk decides.
    const settled = settlePending(ledger);
    if (settled?.state === "applied") return settled;
    throw error;
  }
  const receipt: Receipt = { ...journal, state: "applied" };
  try {
    settle(ledger, receipt);
  } catch (error) {
    // The change stands. Its journal stays for `doctor` to report and for the next write to file.
    if (systemCode(error) === undefined) throw error;
  }
  return receipt;
}

function editedEntries(
  ledger: Ledger,
  { step, change: { path, before } }: Operation,
): EntryEdit[] | undefined {
  const isShared = isRecord(ledger, path) && dirname(path) === ledger.records;
  if (!isShared || step.kind === "link" || step.kind === "move" || before.startsWith("folder:"))
    return undefined;
  const [old, fresh] = [readShared(path), plannedEntries(step)];
  return old && fresh && compareEntries(old, fresh);
}

function plannedEntries(step: WriteStep | CopyStep | RemoveStep): SharedFile | undefined {
  if (step.kind === "remove") return {};
  return step.kind === "copy" ? readShared(step.from) : parseShared(decodeText(Buffer.from(step.content)));
}

function commit(ledger: Ledger, journal: Receipt, operations: Operation[], options: TransactOptions): void {
  const total = 2 * operations.length;
  writeJournal(ledger, journal);
  for (const folder of journal.created_folders) mkdirSync(folder, { recursive: true });
  operations.forEach((operation, index) => {
    operation.change.after = stage(operation, scratchPaths(journal, operation.change, index));
    options.onProgress?.(index + 1, total);
  });
  writeJournal(ledger, { ...journal, state: "swapping" });
  operations.forEach(({ change }, index) => {
    swap(change, scratchPaths(journal, change, index));
    options.onProgress?.(operations.length + index + 1, total);
  });
  writeJournal(ledger, { ...journal, state: "applied" });
}

function startJournal(ledger: Ledger, plan: Plan, resolved: ResolvedPlan): Receipt {
  return {
    format: 1,
    id: nextId(ledger),
    summary: plan.summary,
    state: "staging",
    at_epoch: ledger.now() / 1000,
    token: randomBytes(4).toString("hex"),
    changes: resolved.operations.map(({ change }) => change),
    created_folders: resolved.missingFolders,
    pruned_folders: resolved.prunedFolders,
    kept: [],
    undoes: plan.undoes,
    data: plan.data,
  };
}

function settlePending(ledger: Ledger): Receipt | undefined {
  const journal = readJournal(ledger);
  if (journal === undefined) return undefined;
  try {
    return settle(ledger, journal);
  } catch (cause) {
    if (systemCode(cause) === undefined) throw cause;
    throw new CapfindError(
      "ROLLBACK_FAILED",
      `Could not clear up after "${journal.summary}": ${messageOf(cause)}`,
      "Nothing is lost. Remove that cause, and the next change finishes the recovery.",
      { cause },
    );
  }
}
