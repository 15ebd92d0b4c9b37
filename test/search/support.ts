import { onTestFinished } from "vitest";
import { openDatabase } from "../../src/disk/sqlite.js";
import { changeIndex } from "../../src/search/index-writer.js";
import { TextIndex } from "../../src/search/text-index.js";

export function document(name, description = "", rest = {}) {
  return { kind: "skill", name, description, tags: [], aliases: [], category: "", body: "", ...rest };
}

export function emptyIndex(path = ":memory:") {
  const db = openDatabase(path);
  onTestFinished(() => db.close());
  TextIndex.create(db);
  const update = ({ remove, add }) =>
    changeIndex(db, (change) => {
      change.remove(remove);
      for (const [doc, each] of add) change.add(doc, each);
    });
  return { db, index: Object.assign(new TextIndex(db), { update }) };
}

export function indexOf(documents) {
  const { index } = emptyIndex();
  index.update({ remove: [], add: documents.map((each, doc) => [doc, each]) });
  const matches = (query, options = {}) => [...index.rank(query, options)];
  const names = (query, options = {}) => matches(query, options).map(({ doc }) => documents[doc].name);
  return { index, matches, names };
}

export const LIBRARY = [
  document("pdf-editor", "Merges, splits and annotates PDF documents.", {
    body: "Call qpdf on each page range.",
  }),
  document("kubernetes-deploy", "Deploys services to a Kubernetes cluster with Helm charts."),
  document("form-validation", "Validates React forms with Zod schemas.", {
    tags: ["frontend", "typescript"],
  }),
  document("postgres-tuning", "Optimizes slow PostgreSQL queries and indexes."),
  document("review-pull-request", "Reviews a pull request for bugs and style."),
  document("web-socket-client", "Keeps a live connection open and reconnects."),
  document("unit-tests", "Writes unit tests and measures their coverage."),
  document("cpp-modernizer", "Brings C++ code up to the current standard."),
  document("csharp-style", "Formats C# code."),
  document("周报助手", "根据提交记录生成每周工作报告，并泡一杯茶。"),
  document("gijiroku", "会議の議事録をテンプレートから作成します。"),
  document("café-menu", "Gestaltet die Speisekarte für ein Café in der Straße."),
];

/** Documents about nothing, with a word of their own each. */
export function filler(count) {
  return Array.from({ length: count }, (_, at) =>
    document(`filler-${at}`, `Handles the item${at} workflow for a project.`, {
      body: `Run step ${at % 50} and check the file.`,
    }),
  );
}
