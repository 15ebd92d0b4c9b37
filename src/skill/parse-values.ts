/** Reads frontmatter values one entry at a time, so that a fault in one key costs no other. */

import { parseDocument } from "yaml";
import { nestsTooDeeply } from "../disk/yaml-depth.js";
import { memoize } from "../memoize.js";
import { collapseSpace } from "../text.js";
import type { HeaderEntry, ReportProblem } from "./parse-header.js";

const MAX_VALUE_LENGTH = 64 * 1024;
/** Values up to this long, such as a version or an author, tend to be the same in all of a publisher's skills. */
const OFTEN_REPEATED = 120;

/** One line that YAML can only read as the text itself. Most values are, and skipping the parser halves indexing time. */
const PLAIN_TEXT = /^ +(?!(?:true|false|null) *$)\p{L}(?:[^\p{Cc}:#]|:(?=\S)|(?<=\S)#)*$/iu;
const QUOTED_TEXT = /^ +(?:"([^"\\\p{Cc}]*)"|'([^'\p{Cc}]*)') *$/u;

export function readValue(entry: HeaderEntry, earlier: HeaderEntry[], report: ReportProblem): unknown {
  const { key, source, line } = entry;
  if (source.length > MAX_VALUE_LENGTH) {
    report(
      "VALUE_TOO_LONG",
      line,
      `Only the first 64 KiB of "${key}" were read.`,
      "Move the text to the body.",
    );
    return typedText(source.slice(0, MAX_VALUE_LENGTH));
  }
  if (PLAIN_TEXT.test(source)) return source.trim();
  const quoted = QUOTED_TEXT.exec(source);
  if (quoted) return quoted[1] ?? quoted[2];

  // An alias needs the entries that define its anchor.
  const anchors = source.includes("*")
    ? earlier.filter((other) => /(?:^|\s)&\w/.test(other.source)).slice(0, 8)
    : [];
  const parsed =
    parseLast([source]) ??
    (anchors.length > 0 ? parseLast([...anchors.map((a) => a.source), source]) : undefined);
  if (parsed) return parsed.value;

  const hint = "Quote the value, or write it as a >- block, so that every agent can read it.";
  report("INVALID_YAML", line, `The value of "${key}" is not valid YAML, and was read as typed.`, hint);
  return (parseLast([source.replaceAll(/[\t\u00a0]/g, "  ")]) ?? { value: typedText(source) }).value;
}

/** A value as its author typed it, less a block marker or the quotes around the whole. */
export function typedText(source: string): string {
  const text = collapseSpace(source).replace(/^[|>][+-]? /, "");
  return isQuoted(text) ? text.slice(1, -1) : text;
}

/** `"Say "hi" now"` is quoted as a whole, and `"a" or "b"` is not: its second quote closes the first. */
function isQuoted(text: string): boolean {
  return /^(["']).*\1$/.test(text) && !/^(["'])[^"']*[^"'\s]\1[\s,](?:.*\s)?\1\S/.test(text);
}

function parseLast(sources: string[]): { value: unknown } | undefined {
  const yaml = sources.map((source, index) => `${index}:${source}\n`).join("");
  const { json } = yaml.length <= OFTEN_REPEATED ? rememberedAsJson(yaml) : asJson(yaml);
  return json === undefined ? undefined : { value: JSON.parse(json)[sources.length - 1] };
}

const rememberedAsJson = memoize(asJson);

/** Through JSON, which refuses a value that contains itself. */
function asJson(yaml: string): { json?: string } {
  if (nestsTooDeeply(yaml)) return {};
  const document = parseDocument(yaml, { prettyErrors: false, logLevel: "error" });
  if (document.errors.length > 0 || document.warnings.length > 0) return {};
  try {
    return { json: JSON.stringify(document.toJS()) };
  } catch {
    return {};
  }
}
