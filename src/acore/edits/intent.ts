import { groupBy } from "../../collections.js";
import { type GraphNode, ownSpans, subtree } from "../graph/model.js";
import type { EditOperation } from "../protocol/edit-operations.js";
import type { IdMap } from "../protocol/shapes.js";
import type { Rewrite, Splice } from "./family.js";
import { invertIdMap, type Succession, translator } from "./id-map.js";

/** What the operations asked for. Any other difference between the two graphs is a side effect. */
export interface Intent {
  /** Ids, afterwards, of the nodes that were to be added, changed or moved. */
  changed: string[];
  /** Ids, beforehand, of the nodes that were to be removed. */
  removed: string[];
}

export const NO_INTENT: Intent = { changed: [], removed: [] };

export function intentOf(
  operation: EditOperation,
  rewrite: Rewrite,
  { successors, inserted }: Succession,
): Intent {
  const moved = new Set(rewrite.moved ? subtree(rewrite.moved) : []);
  const byFile = groupBy(rewrite.splices, ({ file }) => file);
  const isTarget = (node: GraphNode) =>
    moved.has(node) || byFile.get(node.file)?.some((splice) => touches(splice, node));
  const edited = [...successors].flatMap(([node, successor]) =>
    successor && isTarget(node) ? [successor] : [],
  );
  const removed = [...successors].flatMap(([node, successor]) => (successor ? [] : [node]));
  if (operation.kind !== "replace_region") {
    return { changed: idsOf([...edited, ...inserted]), removed: idsOf(removed) };
  }
  // A region is free text. It is meant to bring back what the error hid, and not to add or drop anything.
  const hidden = (node: GraphNode) => {
    const { old_text, new_text, start_line } = operation;
    const line = node.file.source.lineOf(node.start) - start_line;
    const isInRegion = node.file.path === operation.path && line >= 0 && line < new_text.split("\n").length;
    return !isInRegion || old_text.includes(node.name.slice(node.name.lastIndexOf(".") + 1));
  };
  return {
    changed: idsOf([...edited, ...inserted.filter(hidden)]),
    removed: idsOf(removed.filter(({ kind }) => kind === "module")),
  };
}

/** Each intent comes with the id map of its own edits. */
export function composeIntents(first: Intent, firstMap: IdMap, second: Intent, secondMap: IdMap): Intent {
  const [forward, backward] = [translator(secondMap), translator(invertIdMap(firstMap))];
  return {
    changed: [...new Set([...first.changed.flatMap((id) => forward(id) ?? []), ...second.changed])],
    removed: [...first.removed, ...second.removed.flatMap((id) => backward(id) ?? [])],
  };
}

function touches(splice: Splice, node: GraphNode): boolean {
  return ownSpans(node).some(({ start, end }) => splice.start <= end && start < splice.end);
}

function idsOf(nodes: GraphNode[]): string[] {
  return nodes.map(({ id }) => id);
}
