import { basename, isAbsolute } from "node:path";
import { sha256 } from "../../../disk/hash.js";
import { realDestination } from "../../../disk/real-path.js";
import { clip } from "../../../text.js";
import { EXTENDED_PROFILE, STANDARD_PROFILE, TARGET } from "../../protocol/scalars.js";
import { Refusal } from "../../refusal.js";
import type { Handler } from "../call.js";
import { manifestOf } from "../manifest.js";
import { countsOf, snapshotGaps } from "../wire.js";
import { openAction } from "../workspaces.js";

const ROOT_ID = "root";

export const capabilities: Handler<"capabilities"> = (call, { params }) => {
  const manifest = manifestOf(call.site.timeoutMs, params.profiles);
  return { result: { manifest, manifest_fingerprint: sha256(JSON.stringify(manifest)) } };
};

export const openWorkspace: Handler<"workspace.open"> = (call, { params, snapshot: selector = "latest" }) => {
  const { root, workspaces, snapshots, timeoutMs } = call.site;
  const { roots, language_profile = STANDARD_PROFILE, target = TARGET } = params;
  checkRoots(root, roots);
  const profile = language_profile === EXTENDED_PROFILE ? EXTENDED_PROFILE : STANDARD_PROFILE;
  const workspace = workspaces.describe(roots[0]?.entry, profile);
  const project = {
    project_id: projectId(root),
    root_id: ROOT_ID,
    entry: workspace.entry,
    language_profile,
    target,
  };
  const attached = {
    workspace: {
      id: workspace.id,
      roots: [{ root_id: ROOT_ID, path: root }],
      source_authority: "local_filesystem" as const,
    },
    capabilities: manifestOf(timeoutMs, [profile]),
  };
  call.workspace = workspace;
  if (target !== TARGET || ![profile, `${STANDARD_PROFILE}/v6`].includes(language_profile)) {
    const detail = `Only the profiles ${STANDARD_PROFILE} and ${EXTENDED_PROFILE} are served, for the target ${TARGET}.`;
    const preparation = [{ kind: "unsupported_profile" as const, detail }];
    return {
      result: { ...attached, projects: [{ ...project, status: "unsupported", preparation }] },
      gaps: [{ reason: "unsupported_profile", detail }],
    };
  }
  const { graph } = call.select(workspace, selector);
  workspaces.save(workspace);
  const preparation = graph.project.preparation.map((step) => ({ ...step, detail: clip(step.detail, 500) }));
  const health = {
    ...(preparation.length > 0
      ? { status: "needs_preparation" as const, preparation }
      : { status: "ready" as const }),
    semantic_state: graph.state,
    diagnostic_counts: countsOf(graph.findings),
    last_validated_snapshot: snapshots.lastValidated(workspace.entry) ?? null,
  };
  return { result: { ...attached, projects: [{ ...project, ...health }] }, gaps: snapshotGaps(graph) };
};

export function projectId(root: string): string {
  return clip(basename(root), 128) || ROOT_ID;
}

function checkRoots(root: string, roots: { path: string }[]): void {
  const facts = { next_actions: [openAction(root)] };
  const path = roots[0]?.path ?? "";
  if (roots.length > 1) {
    throw new Refusal("invalid_arguments", "multiple_roots", "A server has one root.", facts);
  }
  if (!isAbsolute(path) || path.includes("\0")) {
    throw new Refusal("invalid_arguments", "schema", "A root is an absolute path.", facts);
  }
  if (realDestination(path) !== root) {
    throw new Refusal("permission_denied", "root_not_allowed", `This server serves only ${root}.`, facts);
  }
}
