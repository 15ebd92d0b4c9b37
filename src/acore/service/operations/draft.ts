import { Batch } from "../../edits/batch.js";
import { judgeRepair, type RepairVerdict } from "../../edits/repair.js";
import { GROUP_COMPILE_BUDGET_MS } from "../../limits.js";
import { digestOf } from "../../project/inputs.js";
import type { EditOperation } from "../../protocol/edit-operations.js";
import type { Repair } from "../../protocol/shapes.js";
import { overLimit, Refusal } from "../../refusal.js";
import type { Call } from "../call.js";
import type { Snapshot } from "../snapshot.js";
import type { StoredSnapshot } from "../snapshots.js";
import { firstDistinct, requireEditable, toDiagnostics } from "../wire.js";

export interface Draft {
  batch: Batch;
  snapshot: Snapshot;
  repair?: Repair;
}

/**
 * What `edit.plan` and `change.propose` share: runs a batch on `start` and judges the result.
 * `start` is `base`, or a candidate made from it that is being extended.
 */
export function draft(
  call: Call,
  base: StoredSnapshot,
  start: StoredSnapshot,
  operations: EditOperation[],
): Draft {
  const { snapshots, now } = call.site;
  if (base.record.overlay)
    throw stale(call, base, [], `${base.id} belongs to a candidate. Extend that, or apply it first.`);
  requireEditable(start.graph);
  const budgetEnd = now() + GROUP_COMPILE_BUDGET_MS;
  let snapshot: Snapshot = start;
  const batch = new Batch(call.editBase(start), (files) => {
    call.checkTime();
    if (now() > budgetEnd)
      throw overLimit("budget_exhausted", "The time to compile the batch, in ms,", GROUP_COMPILE_BUDGET_MS);
    snapshot = snapshots.overlay(start, files);
    return snapshot.graph;
  });
  batch.run(operations);

  const moved = [...batch.files].filter(([path, { before }]) => {
    const expected = base.graph.project.probes.get(path)?.found ?? before;
    return digestOf(snapshots.disk(path)) !== digestOf(expected);
  });
  if (moved.length > 0) {
    const nodes = batch.steps.map(({ node }) => node.id);
    throw stale(
      call,
      base,
      nodes,
      `${moved.map(([path]) => path).join(", ")} changed after the base was read.`,
    );
  }
  if (snapshot.id === start.id || snapshot.id === base.id) {
    throw new Refusal("invalid_arguments", "no_op", "Taken together, the operations change nothing.");
  }
  return { batch, snapshot, repair: judge(batch, operations.length - 1) };
}

function judge({ base, graph, touchedDeclarations, steps }: Batch, lastIndex: number): Repair | undefined {
  const verdict: RepairVerdict | undefined =
    base.graph.state === "validated" ? undefined : judgeRepair(base.graph, graph, touchedDeclarations);
  if (verdict?.isAccepted || graph.state === "validated") {
    if (!verdict) return undefined;
    const { isAccepted: _accepted, regressed: _regressed, ...repair } = verdict;
    return repair;
  }
  const [first] = graph.errors;
  const culprit = steps.findLastIndex(({ node, created }) => {
    const edited = graph.node(created ?? node.id);
    return first && edited?.file === first.file && edited.start <= first.start && first.end <= edited.end;
  });
  const facts = {
    diagnostics: toDiagnostics(graph, graph.errors),
    operation_index: culprit < 0 ? lastIndex : culprit,
    next_actions: [
      {
        operation: "edit.plan",
        reason: "Correct the batch by the diagnostics, and try it without storing it.",
      },
    ],
  };
  if (!verdict)
    throw new Refusal("compile_failed", undefined, `The result does not compile: ${first?.message}.`, facts);
  const { isAccepted: _accepted, ...repair } = verdict;
  const message = "The base has errors, so an edit must leave fewer and add none elsewhere.";
  throw new Refusal("compile_failed", "repair_regression", message, { ...facts, details: { repair } });
}

function stale(call: Call, base: StoredSnapshot, ids: string[], message: string): Refusal {
  const head = call.about(call.site.snapshots.capture(base.record.entry, call.checkTime), {
    requested: "latest",
  });
  const nodes = firstDistinct(ids.filter((id) => head.graph.node(id)));
  return new Refusal("stale_snapshot", "base_not_head", message, {
    target: { snapshot: base.id },
    next_actions: [
      {
        operation: "changes.since",
        reason: "See what changed, and where the nodes are now.",
        params: { since: base.id },
      },
      ...(nodes.length > 0
        ? [{ operation: "node.get", reason: "Read the nodes in the new snapshot.", params: { nodes } }]
        : []),
    ],
  });
}
