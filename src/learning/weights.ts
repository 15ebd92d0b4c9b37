/** What a learned word counts for. bench/learning measures these choices. */

import { usageOf } from "../search/rarity.js";

/** Lessons are pooled with this many public skills, so that the first few can tell a rare word too. */
const PRIOR_LESSONS = 20;
/** Brings a match to the scale of word points. */
const POINTS = 40;
/** Is added to the length of every lesson, so that one example cannot make a chance word decisive. */
const PRIOR_LENGTH = 30;
/** A lesson's share of misses is pooled with this many examples at the library's share. */
const PRIOR_EXAMPLES = 10;

/** A match of this many points is certain. */
const CERTAIN_POINTS = 280;
/** With this many examples, a lesson holds enough words that having all of a query's says half as much. */
const BROAD_LESSON = 5;

export interface LessonCounts {
  examples: number;
  /** The examples for which a search by words alone did not put it first. */
  misses: number;
}

/** Of a term that `holders` of all `lessons` have. */
export function rarityAmong(lessons: number, term: string, holders: number): number {
  return Math.log((lessons + PRIOR_LESSONS + 1) / (holders + PRIOR_LESSONS * usageOf(term).share + 0.5));
}

/** Each lesson counts once, however much it is used. */
export function usualMissShare(lessons: LessonCounts[]): number {
  return lessons.reduce((sum, { examples, misses }) => sum + misses / examples, 0.5) / (lessons.length + 1);
}

/**
 * What the points of a lesson's words are multiplied by. Dividing by their length means that more use never makes a
 * lesson stronger than a full match. A skill that its own description finds anyway gains little.
 */
export function strengthOf({ examples, misses }: LessonCounts, length: number, usualShare: number): number {
  const need = (misses + PRIOR_EXAMPLES * usualShare) / (examples + PRIOR_EXAMPLES);
  return (POINTS * need) / Math.hypot(length, PRIOR_LENGTH);
}

/** `coverage` is the share of the query that the lesson holds, by weight. A prompt that comes again has all of it. */
export function certaintyOf(points: number, coverage: number, examples: number): number {
  return Math.min(1, points / CERTAIN_POINTS + coverage ** 3 / (1 + examples / BROAD_LESSON));
}
