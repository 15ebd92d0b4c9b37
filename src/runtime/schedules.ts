import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Cron } from "croner";
import { CapfindError, type Diagnostic, messageOf, skipped } from "../errors.js";
import { readSkill } from "../skill/parse.js";
import { collapseSpace, compareText } from "../text.js";
import { ownPart } from "./places.js";
import { isOff } from "./skills/skill.js";

export interface Schedule {
  /** From the frontmatter, else from the file. */
  name: string;
  /** Five fields, six with seconds first, or a nickname such as `@daily`. */
  cron: string;
  enabled: boolean;
  prompt: string;
  path: string;
}

/** Reads `schedules/*.md` of an AgentDir. A faulty one is reported and never runs; the others still do. */
export function readSchedules(agentDir: string, diagnostics: Diagnostic[]): Schedule[] {
  const schedules: Schedule[] = [];
  for (const file of scheduleFiles(agentDir, diagnostics)) {
    const path = ownPart(agentDir, join("schedules", file), diagnostics);
    if (!path) continue;
    try {
      const schedule = readSchedule(path);
      const twin =
        schedule.enabled && schedules.find(({ name, enabled }) => enabled && name === schedule.name);
      if (twin) throw invalid(`${basename(twin.path)} has the same name.`, "Rename one of them.");
      schedules.push(schedule);
    } catch (error) {
      diagnostics.push(skipped(path, error));
    }
  }
  return schedules;
}

function scheduleFiles(agentDir: string, diagnostics: Diagnostic[]): string[] {
  const folder = ownPart(agentDir, "schedules", diagnostics);
  if (!folder) return [];
  try {
    return readdirSync(folder)
      .filter((file) => /^[^.].*\.md$/i.test(file))
      .sort(compareText);
  } catch (error) {
    diagnostics.push(skipped(folder, error));
    return [];
  }
}

/** A schedule is written like a flat skill, so it gets the same lenient reading. */
function readSchedule(path: string): Schedule {
  const { name, frontmatter = {}, body } = readSkill(path);
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [key.toLowerCase(), value]));
  const enabled = isEnabled(fields.get("enabled") ?? true);
  // Unquoted, `*/5 * * * *` is not YAML and arrives as typed, with any comment.
  const cron = collapseSpace(String(fields.get("cron") ?? "")).replace(/ #.*/, "");
  const prompt = body.trim();
  if (enabled) checkCron(cron);
  if (enabled && prompt === "")
    throw invalid("The schedule has no prompt.", "Write it below the frontmatter.");
  return { name, cron, enabled, prompt, path };
}

function isEnabled(value: unknown): boolean {
  if (isOff(value)) return false;
  if (/^(?:true|yes|on|1)$/i.test(String(value).trim())) return true;
  throw invalid("The value of enabled is unclear.", "Write true or false.");
}

function checkCron(cron: string): void {
  const hint = 'Put a line such as cron: "0 9 * * 1-5" in the frontmatter.';
  if (cron === "") throw invalid("The schedule has no cron expression.", hint);
  let next: Date | null;
  try {
    next = new Cron(cron).nextRun();
  } catch (error) {
    throw invalid(`The cron expression is not valid (${messageOf(error)})`, hint);
  }
  if (!next) throw invalid("The cron expression names no future time.", hint);
}

function invalid(message: string, hint: string): CapfindError {
  return new CapfindError("INVALID_SCHEDULE", message, hint);
}
