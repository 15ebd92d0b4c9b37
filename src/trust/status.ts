import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TrustState } from "../catalog/capability.js";
import { listTree, sha256, treeHash } from "../disk/hash.js";
import { ifPresent } from "../disk/read.js";
import { CapfindError, systemCode } from "../errors.js";
import type { Decision, TrustGate } from "./gate.js";
import type { TrustSubject } from "./overrides.js";

export interface Trust {
  status: TrustState;
  /** Absent when the state is simply that of the skill's source. */
  reason?: string;
}

/** A skill's state right now. An approval is checked against the folder on disk. */
export function trustOf(gate: TrustGate, skill: TrustSubject): Trust {
  const decision = gate.decisionFor(skill);
  if (decision === undefined) return { status: skill.sourceTrust ?? "approved" };
  if (decision.status === "approved" && !stillCovers(decision, skill)) {
    return { status: "needs_review", reason: "Its files have changed since it was approved." };
  }
  const isOwn = decision.id === skill.id || skill.legacyIds?.includes(decision.id);
  const origin = isOwn ? undefined : `It has the same text as ${decision.id}.`;
  return {
    status: decision.status,
    reason: [origin, decision.reason].filter(Boolean).join(" ") || undefined,
  };
}

export function blockedError(id: string, { reason }: Trust): CapfindError {
  return new CapfindError(
    "UNTRUSTED",
    `${id} is blocked${reason ? `: ${reason}` : "."}`,
    "Choose another skill. Only the user can lift a block, with `capfind trust`.",
  );
}

/** Covers every name, link and byte in a folder, and the bytes of the files that its links lead to. */
export function folderDigest(folder: string): string {
  const links = listTree(folder).filter(({ kind }) => kind === "link");
  const linked = links.map(({ path }) => linkedFileHash(join(folder, path)));
  return `sha256:${sha256([treeHash(folder), ...linked].join("\n"))}`;
}

function stillCovers({ folder_digest, last_scanned_revision }: Decision, skill: TrustSubject): boolean {
  if (folder_digest) return folder_digest === ifPresent(() => folderDigest(dirname(skill.path)));
  return !last_scanned_revision || last_scanned_revision === skill.revision;
}

function linkedFileHash(link: string): string {
  try {
    return ifPresent(() => statSync(link))?.isFile() ? sha256(readFileSync(link)) : "";
  } catch (error) {
    if (systemCode(error) === "ELOOP") return "";
    throw error;
  }
}
