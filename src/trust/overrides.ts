import { join } from "node:path";
import { type Skill, TRUST_STATES, type TrustState } from "../catalog/capability.js";
import type { Context } from "../context.js";
import * as shape from "../disk/shape.js";
import { readState } from "../disk/state-file.js";

/** What trust needs to know about a skill. */
export interface TrustSubject {
  id: string;
  /** Other IDs that a decision may have been recorded under. */
  legacyIds?: readonly string[];
  /** Of its `SKILL.md`. */
  path: string;
  /** Set once it is indexed: where it stays when its name, and so its ID, is edited. */
  realFile?: string;
  /** Set for a skill that is one file, with no folder of its own. */
  isFlat?: boolean;
  revision: string;
  /** The state of the source that it was found in. Default: `approved`. */
  sourceTrust?: TrustState;
}

const optionalString = shape.optional(shape.nullable(shape.string));

const OVERRIDE = shape.object({
  status: shape.oneOf(TRUST_STATES),
  reason: optionalString,
  decided_by: optionalString,
  decided_at_epoch: shape.optional(shape.number),
  last_scanned_revision: optionalString,
  scanner: shape.unknown,
  /** The real path of its `SKILL.md`. Version 0.2 recorded neither this nor what follows. */
  file: shape.optional(shape.string),
  /** What an approval covers. */
  folder_digest: shape.optional(shape.string),
  /** By these a copy is recognised: the same text with other line endings, and what was activated earlier. */
  equivalent_revisions: shape.optional(shape.array(shape.string)),
});

const OVERRIDES_FILE = shape.object({ overrides: shape.record(OVERRIDE) });

export type Override = shape.Infer<typeof OVERRIDE>;

export function subjectOf(skill: Skill): TrustSubject {
  return {
    id: skill.id,
    legacyIds: skill.otherIds,
    path: skill.realFile,
    realFile: skill.realFile,
    isFlat: skill.folder === null,
    revision: skill.revision,
    sourceTrust: skill.sourceTrust,
  };
}

export function overridesPath(context: Context): string {
  return join(context.library, "trust-overrides.json");
}

export function readOverridesFile(context: Context): shape.Infer<typeof OVERRIDES_FILE> {
  const format = { versionKey: "schema_version", version: 1, shape: OVERRIDES_FILE };
  return readState(overridesPath(context), format) ?? { overrides: {} };
}
