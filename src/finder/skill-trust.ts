import type { Capability, Skill } from "../catalog/capability.js";
import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import { TrustGate } from "../trust/gate.js";
import type { TrustSubject } from "../trust/overrides.js";

export function trustSubject(skill: Skill): TrustSubject {
  const { id, otherIds, realFile, revision, sourceTrust } = skill;
  return { id, legacyIds: otherIds, path: realFile, revision, sourceTrust };
}

/** Decisions apply at once, so a gate serves one request. */
export function trustGate(context: Context, view: CatalogView): TrustGate {
  return new TrustGate(context, (id) => {
    const record = view.find(id);
    return record?.type === "skill" ? record.revision : undefined;
  });
}

export function isBlocked(gate: TrustGate, record: Capability): boolean {
  return record.type === "skill" && gate.isBlocked(trustSubject(record));
}
