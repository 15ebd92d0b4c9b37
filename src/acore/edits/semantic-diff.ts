import type { Graph } from "../graph/graph.js";
import type { GraphNode } from "../graph/model.js";
import { ownText } from "../graph/relocate.js";
import type { IdMap, NodeChange } from "../protocol/shapes.js";
import { translator } from "./id-map.js";
import type { Intent } from "./intent.js";

export type Difference = Omit<NodeChange, "node"> & { node: GraphNode };

/** Compares two graphs node by node. An edit of a child is not a change of its ancestors. */
export function semanticDiff(before: Graph, after: Graph, idMap: IdMap, intent: Intent): Difference[] {
  const translate = translator(idMap);
  const [changed, removed] = [new Set(intent.changed), new Set(intent.removed)];
  const compare = (node: GraphNode): Difference[] => {
    const successor = after.node(translate(node.id) ?? "");
    if (!successor) return [{ node, change: "removed", expected: removed.has(node.id) }];
    const new_id = successor.id === node.id ? undefined : successor.id;
    const expected = changed.has(successor.id);
    const [old, current] = [targetsOf(before, node, translate), targetsOf(after, successor, (id) => id)];
    // In a broken base, a name that starts to resolve is the repair at work.
    const hasGained = before.state === "validated" && current.size > old.size;
    const isRebound = hasGained || [...old].some((target) => !current.has(target));
    if (ownText(node) !== ownText(successor) || isRebound) {
      return [{ node, change: "modified", new_id, expected, properties: propertyChanges(node, successor) }];
    }
    // Siblings are renumbered by any insertion. Only a change of parent is a surprise.
    const keptParent = (node.parent && translate(node.parent.id)) === successor.parent?.id;
    return new_id ? [{ node, change: "relocated", new_id, expected: expected || keptParent }] : [];
  };
  const differing = [...before.files].filter(([path, facts]) => after.files.get(path) !== facts);
  const added = idMap.flatMap(({ old_id, new_id }) =>
    old_id === null && new_id ? (after.node(new_id) ?? []) : [],
  );
  return [
    ...differing.flatMap(([, facts]) => facts.nodes.flatMap(compare)),
    ...added.map((node): Difference => ({ node, change: "added", expected: changed.has(node.id) })),
  ];
}

/** What a node's names are bound to. The same text can come to mean something else. */
function targetsOf(graph: Graph, node: GraphNode, translate: (id: string) => string | null): Set<string> {
  const targets = graph.uses(node.id, "outgoing").map(({ kind, to }) => `${kind} ${translate(to)}`);
  return new Set(targets);
}

function propertyChanges(before: GraphNode, after: GraphNode): Difference["properties"] {
  const find = ({ properties }: GraphNode, name: string) =>
    properties.find((property) => property.name === name);
  const names = new Set([...before.properties, ...after.properties].map(({ name }) => name));
  const changes = [...names].flatMap((name) => {
    const [old, current] = [find(before, name), find(after, name)];
    const isSame = old?.value === current?.value && old?.type === current?.type;
    return isSame ? [] : [{ name, before: old?.value ?? null, after: current?.value ?? null }];
  });
  return changes.length > 0 ? changes : undefined;
}
