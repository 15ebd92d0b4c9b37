/** Compares a query with what was learned. Searches and the hook run this, and nothing else of learning. */

import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import type { Database } from "../disk/sqlite.js";
import { termOf } from "../search/analyze.js";
import type { Meaning } from "../search/document.js";
import { findPosting, impactOf } from "../search/postings.js";
import { leadAt, type Query } from "../search/query.js";
import type { LearnedMatch, LearnedMatches } from "../search/stages/learned.js";
import { hasVectors, lessonKey, orNothing, readStore } from "./store.js";
import { certaintyOf, rarityAmong } from "./weights.js";

/** A word that the document has itself has earned its points already, and keeps only the rest of this share. */
const OVERLAP = 0.5;

/** The hook must not keep a prompt waiting for a writer. */
const WAIT_MS = 20;

const HOLDERS = `
  SELECT value AS term, (SELECT count(*) FROM words WHERE term = value) AS holders,
    (SELECT count(*) FROM lessons) AS lessons FROM json_each(?)`;
/** Only so many are looked up in the index, which bounds what a full store costs the hook. The rest rank as never used. */
const NEAREST = `
  SELECT id, key, name, examples, strength, counts FROM lessons LEFT JOIN (
    SELECT lesson, json_group_object(term, count) AS counts, sum(count * value) AS sum
    FROM json_each(?) CROSS JOIN words ON term = key GROUP BY lesson) ON lesson = id
  ORDER BY strength * sum DESC LIMIT 300`;

/** Gives nothing if nothing was learned, at the cost of one look at the disk. */
export function recall(
  context: Context,
  view: CatalogView,
  query: Query,
  meaning?: Meaning,
): LearnedMatches | undefined {
  try {
    return readStore(context, (db) => matchesIn(db, view, query, meaning), WAIT_MS);
  } catch (error) {
    return orNothing(error);
  }
}

/** Close to the cosine of the query's words and each lesson's, both weighted by rarity. */
function matchesIn(
  db: Database,
  view: CatalogView,
  query: Query,
  meaning?: Meaning,
): LearnedMatches | undefined {
  const asked = askedTerms(query);
  const counted = db.prepare(HOLDERS).all(JSON.stringify([...asked.keys()]));
  if (counted.every(({ holders }) => holders === 0)) return undefined;
  const weighed = new Map(
    counted.map(({ term, holders, lessons }) => {
      const rarity = rarityAmong(lessons, term, holders);
      const inQuery = rarity * leadAt(asked.get(term)?.position ?? 0);
      return [term, { weight: inQuery * rarity, square: inQuery ** 2 }];
    }),
  );
  const squares = [...weighed.values()].reduce((sum, { square }) => sum + square, 0);
  // The root of the query's length, so that a long query gains on learned words as it does on a description's.
  const scale = squares ** -0.25;

  const weights = Array.from(weighed, ([term, { weight }]) => [term, weight]);
  const lessons = db.prepare(NEAREST).all(JSON.stringify(Object.fromEntries(weights)));
  const byKey = new Map(lessons.map((lesson) => [lesson.key, lesson]));
  const similarities = meaning && hasVectors(db) ? similaritiesIn(db, meaning) : undefined;
  const matches = new Map<number, LearnedMatch>();
  for (const record of view.documentsNamed(lessons.map(({ name }) => name))) {
    const lesson = byKey.get(lessonKey(record));
    if (!lesson) continue;
    let points = 0;
    let coverage = 0;
    const words: string[] = [];
    for (const [term, count] of Object.entries<number>(JSON.parse(lesson.counts ?? "{}"))) {
      const { word = term, postings } = asked.get(term) ?? {};
      const { weight = 0, square = 0 } = weighed.get(term) ?? {};
      const impact = impactOf((postings && findPosting(postings, record.doc)) ?? 0);
      points += lesson.strength * scale * count * weight * (1 - OVERLAP * impact);
      coverage += square / squares;
      words.push(word);
    }
    matches.set(record.doc, {
      points,
      certainty: certaintyOf(points, coverage, lesson.examples),
      words,
      similarity: similarities?.get(lesson.id),
    });
  }
  return matches;
}

/** By lesson. */
function similaritiesIn(db: Database, meaning: Meaning): Map<number, number> {
  const rows = db.prepare("SELECT lesson, vector FROM vectors").all();
  return new Map(rows.map(({ lesson, vector }) => [lesson, meaning.similarityTo(new Int8Array(vector))]));
}

function askedTerms({ terms }: Query) {
  const asked = new Map<string, Partial<Query["terms"][number]>>();
  for (const term of terms) {
    // A word that no document has is taken for a typo, though it may be one that was learned.
    if (term.origin === "corrected" && term.typed)
      asked.set(termOf(term.typed), { word: term.typed, position: term.position });
    if (term.origin !== "joined") asked.set(term.term, term);
  }
  return asked;
}
