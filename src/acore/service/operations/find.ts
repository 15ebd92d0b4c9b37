import { fold } from "../../../text.js";
import { type GraphNode, subtree } from "../../graph/model.js";
import { fitList } from "../budget.js";
import type { Handler } from "../call.js";
import { nodesNamed, snapshotGaps, toNode } from "../wire.js";

type Reason = "name" | "id" | "property_value" | "filter_only";

export const findNodes: Handler<"node.find"> = (call, request) => {
  const { graph } = call.read(request);
  const { query, limit, kind, owner, path, cursor } = request.params;
  const needle = fold(query.trim().normalize());
  const [container] = nodesNamed(graph, owner === undefined ? [] : [owner]);
  const pool = container ? container.children.flatMap(subtree) : graph.nodes;
  const hits = pool.filter(
    (node) =>
      (kind ?? node.kind) === node.kind &&
      (path ?? node.file.path) === node.file.path &&
      reasonsFor(node, needle).length > 0,
  );
  const answer = fitList(call, {
    total: hits.length,
    size: Math.min(limit, call.limits.max_items),
    paging: { cursor, request: ["find", needle, kind, owner, path] },
    build: (from, to) => ({
      nodes: hits.slice(from, to).map(toNode),
      matches: hits.slice(from, to).map((node) => ({ node: node.id, reasons: reasonsFor(node, needle) })),
    }),
    countNodes: ({ nodes }) => nodes.length,
    idsIn: (from, to) => hits.slice(from, to).map(({ id }) => id),
  });
  return { ...answer, gaps: snapshotGaps(graph) };
};

/** Folding every text for every search would take longer than all the rest of it. */
const searchTexts = new WeakMap<GraphNode, [Reason, string][]>();

function reasonsFor(node: GraphNode, needle: string): Reason[] {
  if (needle === "") return ["filter_only"];
  let texts = searchTexts.get(node);
  if (!texts) {
    const literals = node.properties.flatMap(({ type, value }) => (type === "String" ? [value] : []));
    const fields = [
      ["name", node.name],
      ["id", node.id],
      ["property_value", literals.join("\0")],
    ] as const;
    texts = fields.map(([reason, text]) => [reason, fold(text.normalize())]);
    searchTexts.set(node, texts);
  }
  return texts.filter(([, text]) => text.includes(needle)).map(([reason]) => reason);
}
