import type { Word, WordPart } from "unbash";
import { quote, Unprovable } from "./subject.js";

/** Stands where the shell will put text of its own: a variable, or the names that a glob or brace list yields. */
export const UNKNOWN = "\x01";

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
/** Braces are left alone when they close around one plain word, as in `HEAD@{1}` and `{}`. */
const MAY_EXPAND = /[$`]|\{(?![\w-]*\})/;
const MAY_EXPAND_IN_QUOTES = /`|\$[\w([{=~^+]/;

/** A word as the program will receive it. */
export function readWord({ parts, text, value }: Word): string {
  return parts ? parts.map(readPart).join("") : readLiteral(text, value, MAY_EXPAND);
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
      return PLAIN_GLOB.test(part.text) ? UNKNOWN : refuse(part);
    default:
      return refuse(part);
  }
}

function readQuotedPart(part: WordPart): string {
  return part.type === "Literal" ? readLiteral(part.text, part.value, MAY_EXPAND_IN_QUOTES) : readPart(part);
}

/** The parser reads bash. Where it sees plain text that another shell might expand, it is not relied on. */
function readLiteral(text: string, value: string, expands: RegExp): string {
  if (expands.test(text.replace(/\\./gs, "."))) throw new Unprovable(`a shell may expand ${quote(text)}`);
  return value;
}

function refuse({ type, text }: WordPart): never {
  throw new Unprovable(`${quote(text)} is ${CONSTRUCTS[type] ?? "an expansion that can hide a command"}`);
}
