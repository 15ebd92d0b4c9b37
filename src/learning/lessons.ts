/** Adds examples to the store, and keeps it within its bounds. */

import type { Capability } from "../catalog/capability.js";
import { groupBy } from "../collections.js";
import { sha256 } from "../disk/hash.js";
import type { Database } from "../disk/sqlite.js";
import { lessonKey } from "./store.js";
import { rarityAmong, strengthOf, usualMissShare } from "./weights.js";

export const LIMITS = {
  lessons: 1000,
  wordsPerLesson: 150,
  /** Past this many examples, a lesson's counts are halved, so that new habits can replace old ones. */
  examplesPerLesson: 200,
  /** How many examples are known again by their digest. */
  seen: 20_000,
};

/** One prompt and what it led to, cut down to what may be stored. */
export interface StorableExample {
  target: Capability;
  /** By term. */
  words: Map<string, string>;
  /** Whether a search by words alone did not put `target` first. */
  isMiss: boolean;
}

export interface LessonSummary {
  kind: Capability["type"];
  name: string;
  /** For a tool. */
  server?: string;
  examples: number;
  /** Heaviest first, and the heaviest has weight 1. */
  words: { word: string; weight: number }[];
}

/** Gives how many were new. The same words for the same target count once, however often they come. */
export function addExamples(db: Database, examples: StorableExample[], now: number): number {
  const isSeen = db.prepare("SELECT 1 FROM seen WHERE digest = ?");
  const distinct = new Map(examples.map((example) => [digestOf(example), example]));
  const fresh = [...distinct].filter(([digest]) => !isSeen.get(digest));
  if (fresh.length === 0) return 0;

  const addLesson = db.prepare(`
    INSERT INTO lessons (key, kind, name, server, examples, misses, taught_at) VALUES (?, ?, ?, ?, 1, ?, ?)
    ON CONFLICT (key) DO UPDATE
    SET examples = examples + 1, misses = misses + excluded.misses, taught_at = excluded.taught_at RETURNING id`);
  const addWord = db.prepare(
    "INSERT INTO words VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
  );
  const addDigest = db.prepare("INSERT INTO seen VALUES (?, ?)");
  for (const [digest, { target, words, isMiss }] of fresh) {
    const server = target.type === "tool" ? target.server : null;
    const { id } = addLesson.get(lessonKey(target), target.type, target.name, server, Number(isMiss), now);
    for (const [term, word] of words) addWord.run(term, id, word);
    addDigest.run(digest, id);
  }
  settle(db);
  return fresh.length;
}

export function dropLessons(db: Database, lessons: LessonSummary[]): void {
  const drop = db.prepare("DELETE FROM lessons WHERE kind = ? AND name = ? AND server IS ?");
  for (const { kind, name, server = null } of lessons) drop.run(kind, name, server);
  settle(db);
}

/** The most used first. */
export function summarizeLessons(db: Database): LessonSummary[] {
  const lessons = db.prepare("SELECT * FROM lessons ORDER BY examples DESC, name").all();
  const wordsOf = weightedWords(db, lessons.length);
  return lessons.map(({ id, kind, name, server, examples }) => {
    const words = (wordsOf.get(id) ?? []).toSorted((a, b) => b.weight - a.weight);
    const heaviest = words[0]?.weight ?? 1;
    return {
      kind,
      name,
      ...(server !== null && { server }),
      examples: Math.round(examples),
      words: words.map(({ word, weight }) => ({ word, weight: Math.round((100 * weight) / heaviest) / 100 })),
    };
  });
}

/** Gives a function from a lesson's ID to up to `count` of its words. */
export function heaviestWords(db: Database, count: number): (lesson: number) => string[] {
  const wordsOf = weightedWords(db, db.prepare("SELECT count(*) AS count FROM lessons").get().count);
  return (lesson) =>
    (wordsOf.get(lesson) ?? [])
      .toSorted((a, b) => b.weight - a.weight)
      .slice(0, count)
      .map(({ word }) => word);
}

/** Applies the bounds, then weighs every lesson again, since a word's rarity depends on all of them. */
function settle(db: Database): void {
  const share = `${LIMITS.examplesPerLesson / 2}.0 / examples`;
  const isOld = `examples > ${LIMITS.examplesPerLesson}`;
  db.exec(`
    UPDATE words SET count = count * ${share} FROM lessons WHERE id = lesson AND ${isOld};
    UPDATE lessons SET misses = misses * ${share}, examples = examples * ${share} WHERE ${isOld};
    DELETE FROM lessons WHERE id IN (
      SELECT id FROM lessons ORDER BY taught_at DESC, examples DESC LIMIT -1 OFFSET ${LIMITS.lessons});
    DELETE FROM words WHERE lesson NOT IN (SELECT id FROM lessons);
    DELETE FROM words WHERE (term, lesson) IN (
      SELECT term, lesson FROM (
        SELECT term, lesson, row_number() OVER (PARTITION BY lesson ORDER BY count DESC, length(term) DESC) AS place
        FROM words WHERE lesson IN (SELECT lesson FROM words GROUP BY lesson HAVING count(*) > ${LIMITS.wordsPerLesson}))
      WHERE place > ${LIMITS.wordsPerLesson});
    DELETE FROM seen WHERE lesson NOT IN (SELECT id FROM lessons)
      OR rowid <= (SELECT max(rowid) FROM seen) - ${LIMITS.seen};`);

  const lessons = db.prepare("SELECT id, examples, misses FROM lessons").all();
  const wordsOf = weightedWords(db, lessons.length);
  const usualShare = usualMissShare(lessons);
  const setStrength = db.prepare("UPDATE lessons SET strength = ? WHERE id = ?");
  for (const lesson of lessons) {
    const length = Math.hypot(...(wordsOf.get(lesson.id) ?? []).map(({ weight }) => weight));
    setStrength.run(strengthOf(lesson, length, usualShare), lesson.id);
  }
}

function weightedWords(db: Database, lessons: number) {
  const words = [...groupBy(db.prepare("SELECT * FROM words").all(), ({ term }) => term)].flatMap(
    ([term, rows]) => {
      const rarity = rarityAmong(lessons, term, rows.length);
      return rows.map(({ lesson, word, count }) => ({ lesson, word: String(word), weight: count * rarity }));
    },
  );
  return groupBy(words, ({ lesson }) => lesson);
}

/** Of the stored words alone, so it tells nothing of those that were left out. */
function digestOf({ target, words }: StorableExample): number {
  return Number.parseInt(sha256([lessonKey(target), ...[...words.keys()].sort()].join(" ")).slice(0, 12), 16);
}
