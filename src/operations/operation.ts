import type { Catalog } from "../catalog/catalog.js";
import { isOccupied } from "../disk/fingerprint.js";
import { nextId } from "../disk/history.js";
import { journalPath } from "../disk/journal.js";
import { refuseSudo } from "../disk/owner.js";
import { followMove, libraryLedger, recover } from "../disk/transaction.js";
import { asCapfindError } from "../errors.js";
import { audited } from "../usage/audit.js";
import { type Argument, byName, checkArguments } from "./arguments.js";

/** One thing that capfind can do. The command line, the MCP server and the library all call these. */
export type Operation<Args extends unknown[], Result> = (catalog: Catalog, ...args: Args) => Promise<Result>;

interface Definition<Args extends unknown[], Result> {
  /** A check for each argument of `run` after the catalog. */
  takes: NoInfer<{ [Position in keyof Args]-?: Argument<Args[Position]> }>;
  /** Its name in the audit log, which is that of its MCP tool. A dry run is not logged. */
  audit?: string;
  /**
   * When every folder is walked. By default the index only catches up with what has visibly moved.
   * - `before`: it reports on the whole library.
   * - `after`: it changes skills, and the prompt hook never catches up by itself.
   * - `around`: it plans such a change from the index.
   */
  rescan?: "before" | "after" | "around";
  run(catalog: Catalog, ...args: Args): Result | Promise<Result>;
}

/** A home does not move under a running process, and each transaction looks again. */
const located = new WeakSet<Catalog>();

/** Gives `run` what every operation needs: checked arguments, a current index, a line in the log and named errors. */
export function operation<Args extends unknown[], Result>(
  definition: Definition<Args, Result>,
): Operation<Args, Result> {
  const takes = definition.takes as Argument<unknown>[];
  return async (catalog, ...given) => {
    const { reference, agent, dryRun } = byName(takes, given);
    const run = async () =>
      withCurrentIndex(catalog, definition, checkArguments(takes, given) as Args, dryRun === true);
    try {
      refuseSudo(catalog.context);
      if (!located.has(catalog)) followMove(libraryLedger(catalog.context));
      located.add(catalog);
      if (definition.audit === undefined || dryRun) return await run();
      return await audited(
        catalog.context,
        definition.audit,
        { capability_id: reference, agent: Array.isArray(agent) ? agent.join() : agent },
        run,
      );
    } catch (error) {
      throw asCapfindError(error) ?? error;
    }
  };
}

async function withCurrentIndex<Args extends unknown[], Result>(
  catalog: Catalog,
  { rescan, run }: Definition<Args, Result>,
  args: Args,
  dryRun: boolean,
): Promise<Result> {
  if (rescan === undefined) return run(catalog, ...args);
  const ledger = libraryLedger(catalog.context);
  // What a killed process left half done must not be planned from.
  if (rescan === "around" && !dryRun) recover(ledger);
  if (rescan === "before" || rescan === "around") await catalog.rescan();
  if (rescan === "before" || dryRun) return run(catalog, ...args);

  const [firstNewId, wasUnfinished] = [nextId(ledger), isOccupied(journalPath(ledger))];
  const result = await run(catalog, ...args);
  if (wasUnfinished || nextId(ledger) !== firstNewId) await catalog.rescanIfBuilt();
  return result;
}
