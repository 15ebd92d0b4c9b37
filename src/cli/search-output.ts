import { parseArgs } from "node:util";
import type { Kind } from "../catalog/capability.js";
import { audited } from "../finder/audit.js";
import { type SearchOptions, type SearchResult, search } from "../finder/search.js";
import type { Cli } from "./cli.js";
import { printExplanation } from "./explain-output.js";
import { type Span, styled } from "./terminal.js";

export async function printSearch(
  cli: Cli,
  words: string[],
  options: SearchOptions & { json?: boolean },
): Promise<void> {
  const { catalog, context, out, err } = cli;
  const results = await audited(context, "search_capabilities", options, () =>
    search(catalog, words.join(" "), {
      ...options,
      onNotice: (notice) => err.line(styled("yellow", notice)),
    }),
  );
  if (options.json) return out.json(results);
  if (results.length === 0)
    return err.line("Nothing fits. Try other words, or see what there is with `capfind list`.");
  if (!options.explain) return out.table(results.map(rowOf));
  for (const [at, result] of results.entries()) {
    if (at > 0) out.line();
    out.table([rowOf(result)]);
    if (result.explanation) printExplanation(out, result.explanation);
  }
}

function rowOf({ id, name, type, reason }: SearchResult): Span[] {
  return [styled("cyan", id), `${name} [${type}]`, styled("dim", reason)];
}

const TEXT = { type: "string" } as const;
const QUICK_OPTIONS = {
  kind: TEXT,
  limit: TEXT,
  agent: TEXT,
  "project-hint": TEXT,
  json: { type: "boolean" },
} as const;

/** Returns false, having done nothing, if the arguments need the full parser's help or complaint. */
export async function quickSearch(cli: Cli, args: string[]): Promise<boolean> {
  const parsed = parseQuickly(args);
  if (!parsed || parsed.positionals.length === 0 || !/^\d+$/.test(parsed.values.limit ?? "0")) return false;
  const { kind, limit, "project-hint": projectHint, ...rest } = parsed.values;
  await printSearch(cli, parsed.positionals, {
    ...rest,
    kind: kind as Kind,
    limit: limit ? Number(limit) : undefined,
    projectHint,
  });
  return true;
}

function parseQuickly(args: string[]) {
  try {
    return parseArgs({ args, options: QUICK_OPTIONS, allowPositionals: true });
  } catch {
    return undefined;
  }
}
