import type { Capability } from "../catalog/capability.js";
import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import { TrustGate } from "../trust/gate.js";
import { subjectOf } from "../trust/overrides.js";

/** Decisions apply at once, so a gate serves one request. */
export function trustGate(context: Context, view: CatalogView): TrustGate {
  return new TrustGate(context, (id) => {
    const record = view.find(id);
    return record?.type === "skill" ? record.revision : undefined;
  });
}

export function isBlocked(gate: TrustGate, record: Capability): boolean {
  return record.type === "skill" && gate.isBlocked(subjectOf(record));
}
