import type { Word, WordPart } from "unbash";
import { quote, Unprovable } from "./subject.js";
import { matchesWildcard } from "./wildcard.js";

/** Stands where the shell will put text of its own, from a variable or a brace list. */
export const UNKNOWN = "\x01";
/** Stands where the shell will put a part of a file's name. */
export const GLOB = "\x02";

const CONSTRUCTS: Partial<Record<WordPart["type"], string>> = {
  CommandExpansion: "a command substitution",
  ProcessSubstitution: "a process substitution",
  ArithmeticExpansion: "arithmetic",
  AnsiCQuoted: "a string with computed characters",
};

/** Every other form can assign, or evaluate a subscript or prompt that runs commands. */
const PLAIN_VARIABLE = /^\$(?:\w+|\{\w+\}|[?$])$/;
/** A range of letters can yield a backtick, and a `$` in a list can begin an expansion. */
const PLAIN_BRACES = /^\{(?:\d+\.\.\d+|[\w/*-]*(?:\.[\w/*-]+)*(?:,[\w/*-]*(?:\.[\w/*-]+)*)+)\}$/;
const PLAIN_GLOB = /^(?:[*?]+|\[[\w!^.-]+\])$/;
/** Braces around one plain word are no list: `{}`, `HEAD@{2.days.ago}`, `{{.Name}}`. */
const INERT_BRACES = /\{\{(?:\.?[\w-])*\}\}|\{(?:\.?[\w-])*\}/g;
const MAY_EXPAND = /[$`]|\{(?!\})/;
const MAY_EXPAND_IN_QUOTES = /`|\$[\w([{=~^+]/;

/** A word as the program will receive it. */
export function readWord({ parts, text, value }: Word): string {
  if (parts) return parts.map(readPart).join("");
  // A final `$`, as in `grep end$`, begins nothing.
  return readLiteral(text.replace(/\$$/, "."), value, MAY_EXPAND);
}

export function isComputed(word: string): boolean {
  return word.includes(UNKNOWN) || word.includes(GLOB);
}

/** Whether the shell could turn `word` into `text`. */
export function mayBecome(word: string, text: string): boolean {
  return word.includes(UNKNOWN) || matchesWildcard(word.replaceAll(GLOB, "*"), text);
}

function readPart(part: WordPart): string {
  switch (part.type) {
    case "Literal":
      return readLiteral(part.text, part.value, MAY_EXPAND);
    case "SingleQuoted":
      return part.value;
    case "DoubleQuoted":
      return part.parts.map(readQuotedPart).join("");
    case "SimpleExpansion":
    case "ParameterExpansion":
      return PLAIN_VARIABLE.test(part.text) ? UNKNOWN : refuse(part);
    case "BraceExpansion":
      return PLAIN_BRACES.test(part.text) ? UNKNOWN : refuse(part);
    case "Glob":
      return PLAIN_GLOB.test(part.text) ? GLOB : refuse(part);
    default:
      return refuse(part);
  }
}

function readQuotedPart(part: WordPart): string {
  return part.type === "Literal" ? readLiteral(part.text, part.value, MAY_EXPAND_IN_QUOTES) : readPart(part);
}

/** The parser reads bash. Where it sees plain text that another shell might expand, it is not relied on. */
function readLiteral(text: string, value: string, expands: RegExp): string {
  const active = text.replace(/\\./gs, ".").replace(INERT_BRACES, "{}");
  if (expands.test(active)) throw new Unprovable(`a shell may expand ${quote(text)}`);
  return value;
}

function refuse({ type, text }: WordPart): never {
  throw new Unprovable(`${quote(text)} is ${CONSTRUCTS[type] ?? "an expansion that can hide a command"}`);
}
