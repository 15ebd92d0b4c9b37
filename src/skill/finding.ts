import { compareText } from "../text.js";

/** Most severe first. `info` describes a skill and is no fault. */
export const LEVELS = ["high", "medium", "low", "info"] as const;
export type Level = (typeof LEVELS)[number];

/** What the linter or the scanner has to say about one place in a skill. */
export interface Finding {
  level: Level;
  code: string;
  /** Relative to the skill's folder, with `/` separators. */
  file: string;
  line: number;
  detail: string;
  /** The next step, as a sentence. */
  hint: string;
}

export type Place = Pick<Finding, "file" | "line">;

/** Makes findings from a table that gives each code its usual level and its next step. */
export function findingMaker<Code extends string>(rules: Record<Code, { level: Level; hint: string }>) {
  return (code: Code, { file, line }: Place, detail: string, level = rules[code].level): Finding => ({
    level,
    code,
    file,
    line,
    detail,
    hint: rules[code].hint,
  });
}

export function isAtLeast(level: Level, threshold: Level): boolean {
  return LEVELS.indexOf(level) <= LEVELS.indexOf(threshold);
}

export function bySeverity(a: Finding, b: Finding): number {
  return LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level) || compareText(a.file, b.file) || a.line - b.line;
}
