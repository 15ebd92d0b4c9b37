import { clip } from "../../text.js";

/** One thing that a call would touch: a command, a path or a host. Each needs a grant whose pattern matches it. */
export interface Subject {
  label: string;
  matches(pattern: string): boolean;
}

/** What relative paths and `~` stand for. */
export interface Surroundings {
  workspace: string;
  home: string;
}

/** Thrown where the effect of a call cannot be told from its text. The message says what is in the way. */
export class Unprovable extends Error {}

export function quote(text: string): string {
  return JSON.stringify(clip(text, 120));
}
