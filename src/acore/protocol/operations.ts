import * as z from "zod";
import { INPUT_LIMITS } from "../limits.js";
import { EditOperation } from "./edit-operations.js";
import {
  Cursor,
  count,
  EditKind,
  Id,
  Layer,
  NodeId,
  Path,
  RequestId,
  Sha,
  set,
  text,
  Word,
} from "./scalars.js";

const forbidden = z.never({ error: "This operation does not take the field" }).optional();
const Selector = Id.describe("A snapshot id, latest, or last_validated");
const Base = Id.refine(
  (id) => id !== "latest" && id !== "last_validated",
  "Give the id of the snapshot that was read",
);
const NOTHING = {
  workspace: forbidden,
  snapshot: forbidden,
  base_snapshot: forbidden,
  request_id: forbidden,
};
const ATTACHED = { ...NOTHING, workspace: Id, request_id: RequestId.optional() };
const READ = { ...ATTACHED, snapshot: Selector };

const RequestedLimits = z
  .object({ max_bytes: count(1), max_nodes: count(1), max_depth: count(), max_items: count(1) })
  .partial();

const Nodes = set(NodeId, 1, 20);
const Edits = z.array(EditOperation).min(1).max(INPUT_LIMITS.operations_max);
const Checks = set(text(64), 1, 16);
const choice = <const Names extends readonly string[]>(...names: Names) => set(z.enum(names)).optional();

function operation<Envelope extends z.ZodRawShape, Params extends z.ZodRawShape>(
  description: string,
  envelope: Envelope,
  params: Params,
) {
  const request = z.object({ ...envelope, params: z.object(params), limits: RequestedLimits.optional() });
  return { description, request };
}

/** Request validation, the manifest, the MCP tools and the published schemas are all made from this table. */
export const OPERATIONS = {
  capabilities: operation("List the operations, edit kinds, profiles and limits that are served.", NOTHING, {
    profiles: z.array(text(64)).optional(),
  }),
  "workspace.open": operation(
    "Attach to the Acore project and report whether it compiles. The root is the server's folder.",
    { ...NOTHING, snapshot: Selector.optional() },
    {
      roots: z
        .array(z.object({ path: text(4096), entry: Path.optional() }))
        .min(1)
        .max(16),
      language_profile: text(64).optional(),
      target: text(64).optional(),
    },
  ),
  "project.overview": operation("List modules, routed pages, contracts and diagnostics.", READ, {
    projects: z.array(text(128)).optional(),
    include: z.array(z.enum(["modules", "entry_points", "contracts", "diagnostics"])).optional(),
    cursor: Cursor.optional(),
  }),
  "node.find": operation("Find pages, states, actions and elements by name, id or literal text.", READ, {
    query: z.string().max(200),
    limit: count(1).max(50),
    kind: text(64).optional(),
    owner: NodeId.optional(),
    path: Path.optional(),
    cursor: Cursor.optional(),
  }),
  "node.get": operation("Read nodes with their properties, edges and source.", READ, {
    nodes: set(NodeId, 1, 50),
    projection: z.enum(["summary", "standard", "full"]).optional(),
    limit: count(1).max(200).optional(),
    include: choice("properties", "edges", "incoming", "body", "provenance", "edits"),
  }),
  "node.edits": operation("List the edits that nodes accept. Only these can be proposed.", READ, {
    nodes: z.array(NodeId).min(1).max(20),
    kinds: z.array(EditKind).optional(),
    include_unavailable: z.boolean().optional(),
  }),
  "graph.query": operation("Follow dependencies, dependents, references or paths from nodes.", READ, {
    from: Nodes,
    mode: z.enum(["dependencies", "dependents", "references", "paths"]),
    to: Nodes.optional(),
    edge_kinds: set(Word, 1).optional(),
    layers: set(Layer, 1).optional(),
    transitive: z.boolean().optional(),
    cursor: Cursor.optional(),
  }),
  "context.build": operation("Gather the least context that a task on some nodes needs.", READ, {
    focus: Nodes,
    purpose: z.enum(["understand", "change_input", "change_behavior", "change_schema", "diagnose"]),
    include: choice(
      "signature",
      "implementation",
      "input_constraints",
      "callers",
      "consumers",
      "authorization",
      "diagnostics",
      "tests",
    ),
    expand: z.array(text(512)).max(50).optional(),
  }),
  "impact.analyze": operation("List what a change to some nodes could affect.", READ, {
    targets: z.array(NodeId).min(1).max(20),
    direction: z.enum(["dependents", "dependencies", "both"]),
    edge_kinds: set(Word, 1).optional(),
  }),
  "changes.since": operation("List the files and nodes that changed after an earlier snapshot.", READ, {
    since: Id,
    scope: z
      .object({ nodes: set(NodeId), paths: set(Path), candidate: Id })
      .partial()
      .optional(),
    cursor: Cursor.optional(),
  }),
  "node.relocate": operation("Translate node ids of an earlier snapshot into this one.", READ, {
    from_snapshot: Id,
    nodes: z.array(NodeId).min(1).max(200),
  }),
  "edit.plan": operation(
    "Try a batch of edits without storing anything.",
    { ...NOTHING, workspace: Id, base_snapshot: Base },
    { operations: Edits },
  ),
  "change.propose": operation(
    "Compile a batch of edits into a candidate, all or nothing. No project file is written.",
    { ...ATTACHED, base_snapshot: Base, request_id: RequestId },
    {
      operations: Edits,
      candidate: Id.optional(),
      expected_candidate_version: count(1).optional(),
      checks: Checks.optional(),
    },
  ),
  "change.inspect": operation("Show a candidate's semantic and source diffs, risks and checks.", ATTACHED, {
    candidate: Id,
    include: choice("semantic_diff", "source_diff", "content", "affected", "checks"),
  }),
  "check.run": operation(
    "Run checks on a candidate, or on a snapshot with optional unsaved files.",
    { ...ATTACHED, snapshot: Selector.optional() },
    {
      checks: Checks,
      candidate: Id.optional(),
      files: z
        .array(z.object({ path: Path, sha256: Sha, content: z.string() }))
        .max(INPUT_LIMITS.check_files_max)
        .optional(),
    },
  ),
  "change.apply": operation(
    "Write a candidate to disk, exactly once for each request_id, and give a receipt.",
    { ...ATTACHED, request_id: RequestId },
    {
      candidate: Id,
      expected_candidate_version: count(1),
      require_checks: set(text(64), 0, 16).optional(),
      preconditions: z
        .array(z.strictObject({ path: Path, sha256: Sha.nullable() }))
        .min(1)
        .optional(),
    },
  ),
  "change.discard": operation("Release a candidate that was not applied.", ATTACHED, {
    candidate: Id,
    expected_candidate_version: count(1).optional(),
  }),
};

export type OperationName = keyof typeof OPERATIONS;
export type Request<Name extends OperationName> = z.infer<(typeof OPERATIONS)[Name]["request"]>;
export type Params<Name extends OperationName> = Request<Name>["params"];

export const OPERATION_NAMES = Object.keys(OPERATIONS).filter(isOperation);

export function isOperation(name: unknown): name is OperationName {
  return typeof name === "string" && Object.hasOwn(OPERATIONS, name);
}
