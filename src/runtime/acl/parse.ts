import { Tokens } from "./tokens.js";

export type AclValue = string | number | boolean | null | AclValue[] | Map<string, AclValue> | AclCall;

/** The parser evaluates no call, so a secret behind `env("KEY")` is never read. */
export interface AclCall {
  call: string;
  args: AclValue[];
}

export type AclItem = { name: string; offset: number } & (
  | { value: AclValue }
  | { labels: string[]; items: AclItem[] }
);

export interface AclDocument {
  items: AclItem[];
  lineOf(item: AclItem): number;
}

const MAX_DEPTH = 64;
const MAX_ITEMS = 10_000;

const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", '"': '"' };

/** Parses A3S's Agent Configuration Language. `path` only names the document in errors. */
export function parseAcl(text: string, path: string): AclDocument {
  const tokens = new Tokens(text, path);
  if (tokens.next.text === "{") tokens.fail("this looks like JSON, which is not read as ACL");
  const items = readUntil(tokens, "", 0, () => readItem(tokens, 0));
  return { items, lineOf: ({ offset }) => tokens.lineAt(offset) };
}

/** Reads entries up to `closer`, which is empty for the end of the document. */
function readUntil<T>(tokens: Tokens, closer: string, depth: number, readEntry: () => T): T[] {
  if (depth > MAX_DEPTH) tokens.fail(`this is nested over ${MAX_DEPTH} deep`);
  const entries: T[] = [];
  while (!tokens.skip(closer)) {
    if (tokens.next.kind === "end") tokens.fail(`a closing ${closer} is missing`);
    if (entries.length === MAX_ITEMS) tokens.fail("a block or list has over 10,000 entries");
    entries.push(readEntry());
    if (closer !== "") tokens.skip(",");
  }
  return entries;
}

function readItem(tokens: Tokens, depth: number): AclItem {
  if (tokens.next.kind !== "name") tokens.fail("expected the name of a setting");
  const { text: name, offset } = tokens.take();
  if (tokens.skip("=") || tokens.skip(":")) return { name, offset, value: readValue(tokens, depth) };
  const labels = readLabels(tokens);
  if (!tokens.skip("{")) tokens.fail("expected = or {");
  return {
    name,
    offset,
    labels,
    items: readUntil(tokens, "}", depth + 1, () => readItem(tokens, depth + 1)),
  };
}

function readLabels(tokens: Tokens): string[] {
  const labels: string[] = [];
  while (tokens.next.kind === "string") labels.push(decodeString(tokens.take().text));
  return labels;
}

function readValue(tokens: Tokens, depth: number): AclValue {
  const readList = (closer: string) =>
    readUntil(tokens, closer, depth + 1, () => readValue(tokens, depth + 1));
  const { kind, text, offset } = tokens.take();
  if (kind === "string") return decodeString(text);
  if (kind === "number") return Number(text);
  if (text === "[") return readList("]");
  if (text === "{") return new Map(readUntil(tokens, "}", depth + 1, () => readField(tokens, depth + 1)));
  if (kind === "name" && tokens.skip("(")) return { call: text, args: readList(")") };
  const constant = CONSTANTS.get(text);
  return constant === undefined ? tokens.fail("expected a value; text goes in quotes", offset) : constant;
}

function readField(tokens: Tokens, depth: number): [string, AclValue] {
  const { kind, text, offset } = tokens.take();
  if (kind !== "name" && kind !== "string") tokens.fail("expected the name of a field", offset);
  if (!tokens.skip("=") && !tokens.skip(":")) tokens.fail("expected =");
  return [kind === "string" ? decodeString(text) : text, readValue(tokens, depth)];
}

function decodeString(quoted: string): string {
  const escapes: Record<string, string> = quoted.startsWith('"') ? ESCAPES : { "'": "'" };
  return quoted.slice(1, -1).replace(/\\(.)/g, (written, char: string) => escapes[char] ?? written);
}
