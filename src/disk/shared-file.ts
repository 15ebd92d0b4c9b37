/** The library's locks and decisions, to which many changes add entries, and from which undo takes only its own. */

import { isDeepStrictEqual } from "node:util";
import { ifPresent, readText } from "./read.js";

/** What a change did to one entry. A missing side means that there was no such entry. */
export interface EntryEdit {
  /** A top-level key of the file. */
  field: string;
  /** The entry within that list or map. Absent if the field is a single value. */
  name?: string;
  inList?: boolean;
  before?: unknown;
  after?: unknown;
}

export type SharedFile = Record<string, unknown>;
type Address = Pick<EntryEdit, "field" | "name" | "inList">;

/** An absent file has no entries. One that is not a JSON object gives nothing. */
export function readShared(path: string): SharedFile | undefined {
  return parseShared(ifPresent(() => readText(path)) ?? "{}");
}

export function parseShared(text: string): SharedFile | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isMap(value) ? value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function compareEntries(before: SharedFile, after: SharedFile): EntryEdit[] {
  const [old, fresh] = [entriesOf(before), entriesOf(after)];
  return Array.from(new Map([...old, ...fresh]), ([key, { address }]) => ({
    ...address,
    before: old.get(key)?.value,
    after: fresh.get(key)?.value,
  })).filter((edit) => !isDeepStrictEqual(edit.before, edit.after));
}

/** The edits whose entries no longer hold what they were given. */
export function overtakenEdits(file: SharedFile, edits: EntryEdit[]): EntryEdit[] {
  const entries = entriesOf(file);
  return edits.filter((edit) => !isDeepStrictEqual(entries.get(keyOf(edit))?.value, edit.after));
}

/** The file with these edits taken back and every other entry as it is. */
export function revertEntries(file: SharedFile, edits: EntryEdit[]): SharedFile {
  const fields = new Map(Object.entries(file));
  for (const field of new Set(edits.map((edit) => edit.field))) {
    const own = edits.filter((edit) => edit.field === field);
    fields.set(field, revertField(fields.get(field), own));
  }
  return { schema_version: 1, ...Object.fromEntries(fields) };
}

export function keyOf({ field, name }: Address): string {
  return JSON.stringify([field, name]);
}

function revertField(value: unknown, edits: EntryEdit[]): unknown {
  const members = new Map(membersOf(value));
  for (const { name, before } of edits) {
    if (name === undefined) return before;
    if (before === undefined) members.delete(name);
    else members.set(name, before);
  }
  return edits.some(({ inList }) => inList) ? [...members.values()] : Object.fromEntries(members);
}

function entriesOf(file: SharedFile): Map<string, { address: Address; value: unknown }> {
  const entries = Object.entries(file)
    .filter(([field]) => field !== "schema_version")
    .flatMap(([field, whole]): { address: Address; value: unknown }[] => {
      const inList = Array.isArray(whole) || undefined;
      const members = membersOf(whole)?.map(([name, value]) => ({ address: { field, name, inList }, value }));
      return members ?? [{ address: { field }, value: whole }];
    });
  return new Map(entries.map((entry) => [keyOf(entry.address), entry]));
}

function membersOf(value: unknown): [string, unknown][] | undefined {
  if (Array.isArray(value)) return value.map((item) => [nameInList(item), item]);
  return isMap(value) ? Object.entries(value) : undefined;
}

/** A source is known by its ID. A skill can be active in many places, so an activation is known by its path too. */
function nameInList(item: unknown): string {
  if (!isMap(item) || item.id === undefined) return JSON.stringify(item);
  return JSON.stringify(item.agent === undefined ? item.id : [item.id, item.agent, item.path]);
}

function isMap(value: unknown): value is SharedFile {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
