// Fits the constants of src/search/chance.ts and, given a library in which search by meaning is on, those
// of src/search/stages/fuse.ts. It prints them, with figures from five-fold cross-validation.

import { groupBy, unique } from "../../src/collections.js";
import { createContext } from "../../src/context.js";
import { sha256 } from "../../src/disk/hash.js";
import { chanceSignals } from "../../src/search/chance.js";
import type { Meaning } from "../../src/search/document.js";
import { logistic } from "../../src/search/logistic.js";
import { Embedder } from "../../src/search/meaning/embedder.js";
import {
  calibrate,
  embedHeading,
  type Heading,
  meaningOf,
  understands,
} from "../../src/search/meaning/meaning.js";
import { enabledModel } from "../../src/search/meaning/settings.js";
import { VectorIndex } from "../../src/search/meaning/vector-index.js";
import { VectorStore } from "../../src/search/meaning/vector-store.js";
import { hashTerm } from "../../src/search/pair-filter.js";
import { exactFirst } from "../../src/search/pipeline.js";
import type { Query } from "../../src/search/query.js";
import { type Floor, FUSED_FLOOR, significanceNeeded, WORD_FLOOR } from "../../src/search/stages/floor.js";
import { type FusionWeights, fuse, fusedSignals, significanceByWords } from "../../src/search/stages/fuse.js";
import { gather, wordPoints } from "../../src/search/stages/gather.js";
import { type ScoredDocument, score } from "../../src/search/stages/score.js";
import { corpusFolder } from "../support/corpus.js";
import { percent, printTable } from "../support/report.js";
import { fitLogistic, type Model } from "./logistic-regression.js";
import { type Library, libraries, type Trial } from "./trials.js";

const FOLDS = 5;
const GRID: FusionWeights[] = [0.05, 0.07, 0.09].flatMap((point) =>
  [0, 0.35].map((sizePower) => ({ point, sizePower })),
);

/** How one trial came out under one choice of weights. */
interface Result {
  trial: Trial;
  isHit: boolean;
  /** Of the best result, if there is one. */
  signals?: Record<string, number>;
  floor: number;
}

const corpus = corpusFolder(process.argv[2], "tsx bench/search/fit.ts CORPUS_DIR [LIBRARY_DIR]");
const all = [...libraries(corpus)];
report("Words", [all.flatMap(byWords)], [{}]);
if (process.argv[3]) report("Words and meaning", await byMeaning(process.argv[3]), GRID);

function byWords(library: Library): Result[] {
  return library.trials.map((trial) => {
    const query = library.index.read(trial.query);
    const ranked = exactFirst(firstBatch(query));
    const signals = ranked[0] && chanceSignals(query, ranked[0]);
    return { trial, signals, ...judge(library, trial, query, ranked, WORD_FLOOR) };
  });
}

function firstBatch(query: Query, meaning?: Meaning): ScoredDocument[] {
  const points = wordPoints(query);
  const [docs = []] = gather(query, points, { meaning });
  return score(query, points, docs);
}

/** The results of every trial, for each point of the grid. */
async function byMeaning(folder: string): Promise<Result[][]> {
  const { vectorsOf, calibration } = await cachedModel(folder);
  const results: Result[][] = GRID.map(() => []);
  for (const library of all) {
    const documents = await vectorsOf(
      library.entries.map(({ document: { name, description } }) => ({ name, description })),
    );
    const queries = await vectorsOf(library.trials.map(({ query }) => query));
    const index = new VectorIndex(new Map(documents.entries()));
    for (const [at, trial] of library.trials.entries()) {
      // Search answers these by words alone.
      if (!understands(calibration, trial.query)) continue;
      const bytes = Float32Array.from(queries[at] ?? []);
      const length = Math.hypot(...bytes);
      const query = library.index.read(trial.query);
      const meaning = meaningOf(
        bytes.map((value) => value / length),
        index,
        calibration,
      );
      const batch = firstBatch(query, meaning);
      const significance = significanceByWords(query, batch);
      for (const [point, weights] of GRID.entries()) {
        const ranked = exactFirst(fuse(query, batch, meaning, weights));
        const signals = ranked[0] && fusedSignals(query, significance, ranked[0].similarity ?? 0);
        results[point]?.push({ trial, signals, ...judge(library, trial, query, ranked, FUSED_FLOOR) });
      }
    }
  }
  return results;
}

/** Keeps vectors among the library's own, until its next refresh, so that a second fit is quick. */
async function cachedModel(library: string) {
  const context = createContext({ library });
  const model = enabledModel(context);
  if (!model) throw new Error(`Search by meaning is not on in ${library}.`);
  const embedder = await Embedder.load(context, model);
  const store = new VectorStore(context, model);
  let stored = store.all();
  async function vectorsOf(texts: (string | Heading)[]): Promise<Int8Array[]> {
    const keyOf = (text: string | Heading) => sha256(JSON.stringify(text));
    const fresh = new Map<string, Float32Array>();
    for (const text of texts.filter((each) => !stored.has(keyOf(each)))) {
      fresh.set(
        keyOf(text),
        await (typeof text === "string" ? embedder.query(text) : embedHeading(embedder, text)),
      );
    }
    if (fresh.size > 0) {
      store.add(fresh);
      stored = store.all();
    }
    return texts.flatMap((text) => stored.get(keyOf(text)) ?? []);
  }
  return { vectorsOf, calibration: await calibrate(embedder) };
}

function judge(
  { entries }: Library,
  { relevant }: Trial,
  query: Query,
  ranked: ScoredDocument[],
  floor: Floor,
) {
  const shown = unique(ranked.map(({ doc }) => entries[doc]?.label ?? "")).slice(0, 3);
  return {
    isHit: shown.some((label) => relevant.includes(label)),
    floor: ranked[0] ? significanceNeeded(query, ranked[0], floor) : 0,
  };
}

function report(title: string, grid: Result[][], points: object[]): void {
  // By text, so that a query asked of several libraries is never on both sides.
  const foldOf = ({ trial }: Result) => (hashTerm(trial.query) >>> 8) % FOLDS;
  const heldOut = Array.from({ length: FOLDS }, (_, fold) => {
    const { point, model } = fitted(
      grid.map((results) => results.filter((result) => foldOf(result) !== fold)),
    );
    const tested = grid[point]?.filter((result) => foldOf(result) === fold) ?? [];
    return tested.map((result) => ({ group: result.trial.group, isRight: isRight(result, model) }));
  }).flat();
  const rows = Array.from(
    groupBy(heldOut, ({ group }) => group),
    ([group, cases]) => [
      group,
      cases.length,
      percent(cases.filter(({ isRight }) => isRight).length / cases.length),
    ],
  );
  printTable(`${title}, cross-validated`, ["Set", "n", "Hit@3, or left empty"], rows.sort());
  const { point, model } = fitted(grid);
  const rounded = Object.entries({ ...points[point], ...model }).map(
    ([name, value]) => `${name}: ${Number(value).toFixed(2)}`,
  );
  console.log(`\nFitted on everything: ${rounded.join(", ")}`);
}

function fitted(grid: Result[][]): { point: number; model: Model } {
  const merits = grid.map((results) =>
    results.reduce((sum, { trial, isHit }) => sum + trial.weight * Number(isHit), 0),
  );
  const point = merits.indexOf(Math.max(...merits));
  const examples = (grid[point] ?? []).flatMap(({ trial, isHit, signals }) =>
    signals && (isHit || trial.relevant.length === 0)
      ? [{ signals, isRight: isHit, weight: trial.weight }]
      : [],
  );
  return { point, model: fitLogistic(examples) };
}

function isRight({ trial, isHit, signals, floor }: Result, model: Model): boolean {
  const isShown = signals !== undefined && logistic(model, signals) >= floor;
  return trial.relevant.length === 0 ? !isShown : isShown && isHit;
}
