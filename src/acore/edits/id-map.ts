import { groupBy } from "../../collections.js";
import type { Graph } from "../graph/graph.js";
import { type GraphNode, subtree } from "../graph/model.js";
import { encloses } from "../language/syntax.js";
import type { IdMap } from "../protocol/shapes.js";
import type { Rewrite, Splice } from "./family.js";

export interface Succession {
  /** Each node of an edited, dropped or new file, with what it became. */
  successors: Map<GraphNode, GraphNode | undefined>;
  /** In source order. */
  inserted: GraphNode[];
}

/** Follows nodes through a rewrite by where their text went, so the result is proved and not guessed. */
export function followNodes(before: Graph, after: Graph, { splices, moved }: Rewrite): Succession {
  const byPath = groupBy(splices, ({ file }) => file.path);
  const isAffected = (other: Graph) => (path: string) => byPath.has(path) || !other.files.has(path);
  const old = [...before.files.keys()].filter(isAffected(after)).flatMap((path) => before.nodesIn(path));
  const fresh = new Set(
    [...after.files.keys()].filter(isAffected(before)).flatMap((path) => after.nodesIn(path)),
  );
  const byPlace = new Map([...fresh].map((node) => [placeOf(node, node.start), node]));
  const successors = new Map<GraphNode, GraphNode | undefined>();
  const record = (node: GraphNode, successor: GraphNode | undefined) =>
    successors.set(node, successor && fresh.delete(successor) ? successor : undefined);

  for (const node of old) {
    const own = byPath.get(node.file.path) ?? [];
    const isReplaced = own.some((splice) => encloses(splice, node));
    record(node, isReplaced ? undefined : byPlace.get(placeOf(node, shift(node.start, own))));
  }
  const arrivals = [...fresh];
  for (const [index, node] of (moved ? subtree(moved) : []).entries()) record(node, arrivals[index]);
  // Text that was rewritten, and not removed, keeps its node if the id comes back.
  if (splices.every(({ text }) => text !== "")) {
    for (const node of old) if (!successors.get(node)) record(node, after.node(node.id));
  }
  return { successors, inserted: [...fresh] };
}

export function idMapOf({ successors, inserted }: Succession): IdMap {
  const changed = [...successors].filter(([node, successor]) => node.id !== successor?.id);
  return [
    ...changed.map(([node, successor]) => ({ old_id: node.id, new_id: successor?.id ?? null })),
    ...inserted.map(({ id }) => ({ old_id: null, new_id: id })),
  ];
}

/** Looks ids up in a map, in which an unlisted id is unchanged. Null is a removed node. */
export function translator(map: IdMap): (id: string) => string | null {
  const byOldId = new Map(map.map(({ old_id, new_id }) => [old_id, new_id]));
  return (id) => {
    const mapped = byOldId.get(id);
    return mapped === undefined ? id : mapped;
  };
}

export function composeIdMaps(first: IdMap, second: IdMap): IdMap {
  const translate = translator(second);
  const produced = new Set(first.map(({ new_id }) => new_id));
  return [
    ...first.map(({ old_id, new_id }) => ({ old_id, new_id: new_id && translate(new_id) })),
    ...second.filter(({ old_id }) => old_id === null || !produced.has(old_id)),
  ].filter(({ old_id, new_id }) => old_id !== new_id);
}

export function invertIdMap(map: IdMap): IdMap {
  return map.map(({ old_id, new_id }) => ({ old_id: new_id, new_id: old_id }));
}

function shift(offset: number, splices: Splice[]): number {
  const earlier = splices.filter(({ end }) => end <= offset);
  return earlier.reduce((sum, { start, end, text }) => sum + text.length - (end - start), offset);
}

function placeOf({ file, kind }: GraphNode, offset: number): string {
  return `${file.path}:${offset}:${kind}`;
}
