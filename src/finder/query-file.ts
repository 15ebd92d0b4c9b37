import { decodeText, ifPresent, readRegularFile } from "../disk/read.js";
import * as shape from "../disk/shape.js";
import { CapfindError } from "../errors.js";
import type { LabelledQuery } from "./scoring.js";

const MAX_BYTES = 64 * 1024 * 1024;
const FORM = 'Write one object a line: {"query": "merge two PDFs", "relevant": ["pdf"]}.';

const LINE = shape.object({
  query: shape.matching(
    "some text",
    (value): value is string => typeof value === "string" && value.trim() !== "",
  ),
  relevant: shape.matching("a list of names or IDs", (value): value is string | string[] =>
    [value].flat().every((label) => typeof label === "string"),
  ),
  type: shape.optional(shape.nullable(shape.string)),
});

/** Reads JSON Lines of labelled queries. One bad line fails the file, since a score without it would mislead. */
export function readQueryFile(path: string): LabelledQuery[] {
  const bytes = ifPresent(() => readRegularFile(path, MAX_BYTES));
  if (!bytes) throw new CapfindError("NOT_FOUND", `There is no file ${path}.`, "Check that path.");
  const queries = decodeText(bytes)
    .split(/\r\n|\r|\n/)
    .flatMap((line, at) => (line.trim() === "" ? [] : [parseLine(line.trim(), `${path}:${at + 1}`)]));
  if (queries.length === 0) throw new CapfindError("INVALID_ARGUMENT", `${path} holds no queries.`, FORM);
  return queries;
}

function parseLine(line: string, place: string): LabelledQuery {
  try {
    const { query, relevant, type } = LINE(JSON.parse(line), []);
    const labels = [relevant].flat().map((label) => label.trim());
    return { query, relevant: labels.filter(Boolean), type: type?.trim() || undefined };
  } catch (cause) {
    if (!(cause instanceof SyntaxError || cause instanceof shape.ShapeError)) throw cause;
    const fault = cause instanceof shape.ShapeError ? cause.message : "it is not one JSON object";
    throw new CapfindError("INVALID_ARGUMENT", `${place}: ${fault}.`, FORM, { cause });
  }
}
