// The cases that weights are fitted on: each query against its whole catalog, and against small libraries.

import { join } from "node:path";
import { readText } from "../../src/disk/read.js";
import { openDatabase } from "../../src/disk/sqlite.js";
import { changeIndex } from "../../src/search/index-writer.js";
import { TextIndex } from "../../src/search/text-index.js";
import { positivesOf, triggerLibraries } from "../hook/libraries.js";
import { type CorpusQuery, readQueries, readSkills, readTools } from "../support/corpus.js";
import { type CatalogEntry, SKILL_SETS, skillCatalog, TOOL_SETS, toolCatalog } from "./catalogs.js";

/** Library size, and how many such libraries are drawn. */
const SMALL_LIBRARIES = [
  [1, 60],
  [5, 60],
  [50, 8],
  [200, 8],
] as const;
const MAX_ANSWERABLE = 40;
/** In a fit, a real library counts for at most this many prompts. */
const MAX_PER_LIBRARY = 150;

export interface Trial extends CorpusQuery {
  /** The row of the report that it counts in. */
  group: string;
  /** How much it counts in a fit. The shared `none` queries count for nothing, and so stay a fair test. */
  weight: number;
}

export interface Library {
  entries: CatalogEntry[];
  index: TextIndex;
  trials: Trial[];
}

export function* libraries(corpus: string): Generator<Library> {
  const skills = skillCatalog(readSkills(corpus));
  const talk = smallTalk();
  const shared = SKILL_SETS.flatMap((set) =>
    readQueries(corpus, set).map((each) =>
      each.relevant.length > 0 ? trial(each, set, 1) : trial(each, "none", 0),
    ),
  );
  yield library(skills, [...shared, ...talk.map((each) => trial(each, "small talk", 3))]);

  for (const set of TOOL_SETS) {
    const queries = readQueries(corpus, set);
    const weight = Math.min(1, 600 / queries.length);
    const trials = [
      ...queries.map((each) => trial(each, set, weight)),
      ...talk.map((each) => trial(each, `${set}, small talk`, 1)),
    ];
    yield library(toolCatalog(readTools(corpus, set)), trials);
  }

  for (const tested of triggerLibraries(corpus)) {
    const prompts = positivesOf(tested);
    const weight = Math.min(1, MAX_PER_LIBRARY / prompts.length);
    yield library(skillCatalog(tested.skills), [
      ...prompts.map((each) => trial({ ...each, type: "" }, "triggers", weight)),
      ...talk.map((each) => trial(each, "triggers, small talk", 0.5)),
    ]);
  }

  const draw = seededDraw();
  const answerable = shared.filter(({ group }) => group === "skills-model-labelled");
  for (const [size, count] of SMALL_LIBRARIES) {
    for (let made = 0; made < count; made++) {
      const asked = draw(answerable, Math.min(size, MAX_ANSWERABLE));
      const answers = skills.filter(({ label }) => asked.some(({ relevant }) => relevant[0] === label));
      const entries = [...new Set([...answers, ...draw(skills, size)])].slice(0, size);
      const isAnswered = ({ relevant }: Trial) => entries.some(({ label }) => relevant.includes(label));
      const absent = draw(answerable, asked.length).filter((each) => !isAnswered(each));
      yield library(entries, [
        ...asked.filter(isAnswered).map((each) => trial(each, `library of ${size}`, 1)),
        ...absent.map((each) =>
          trial({ ...each, relevant: [] }, `library of ${size}, skill absent`, size > 50 ? 0 : 0.4),
        ),
        ...draw(talk, Math.max(10, asked.length)).map((each) =>
          trial(each, `library of ${size}, small talk`, 1),
        ),
      ]);
    }
  }
}

/** Prompts that need no skill. They are model-written, and no person has checked them. */
function smallTalk(): CorpusQuery[] {
  const lines = readText(join(import.meta.dirname, "small-talk.txt"))
    .trim()
    .split("\n");
  return lines.map((query) => ({ query, relevant: [], type: "none" }));
}

function trial(query: CorpusQuery, group: string, weight: number): Trial {
  return { ...query, group, weight };
}

function library(entries: CatalogEntry[], trials: Trial[]): Library {
  const db = openDatabase(":memory:");
  TextIndex.create(db);
  const index = new TextIndex(db);
  changeIndex(db, ({ add }) => {
    for (const [doc, { document }] of entries.entries()) add(doc, document);
  });
  return { entries, index, trials };
}

/** Draws with replacement, the same in every run. */
function seededDraw() {
  let state = 1;
  return <T>(items: T[], count: number): T[] =>
    Array.from({ length: count }).flatMap(() => {
      state = (state * 48271) % 2147483647;
      return items[state % items.length] ?? [];
    });
}
