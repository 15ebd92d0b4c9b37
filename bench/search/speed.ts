import { rmSync, statSync } from "node:fs";
import { indexFile, indexFolder } from "../../src/catalog/store.js";
import { search } from "../../src/finder/search.js";
import { printTable } from "../support/report.js";
import {
  againstEmptyNode,
  launch,
  launchMeasured,
  median,
  milliseconds,
  percentile,
} from "../support/timing.js";
import { CAPFIND, type Workspace } from "../support/workspace.js";
import type { Baseline } from "./baselines.js";
import { withCatalog } from "./product.js";

const COLD_RUNS = { capfind: 30, baseline: 5 };
const REFRESH = { args: [CAPFIND, "refresh", "--quiet"] };

/** Indexes the workspace from nothing, then times it beside the baselines, FTS5 first. */
export async function measureSpeed(
  title: string,
  workspace: Workspace,
  baselines: [Baseline, ...Baseline[]],
  queries: string[],
): Promise<void> {
  const { context } = workspace;
  rmSync(indexFolder(context), { recursive: true, force: true });
  const full = launchMeasured(workspace, REFRESH);
  const unchangedMs = median([1, 2, 3].map(() => launch(workspace, REFRESH).ms));
  const capfind = {
    name: "capfind",
    buildMs: full.ms,
    bytes: statSync(indexFile(context)).size,
    coldSearch: (query: string) => ({ args: [CAPFIND, "search", query] }),
  };
  const warm = await withCatalog(context, async (catalog) => {
    const own = await warmTimes(queries, (query) => search(catalog, query));
    const others: number[][] = [];
    for (const { find } of baselines) others.push(await warmTimes(queries, (query) => find(query, 3)));
    return [own, ...others];
  });

  const engines = [capfind, ...baselines].map((engine, at) => {
    const launches = queries
      .slice(0, at === 0 ? COLD_RUNS.capfind : COLD_RUNS.baseline)
      .map(engine.coldSearch);
    const peakMiB = Math.max(...launches.slice(0, 3).map((each) => launchMeasured(workspace, each).peakMiB));
    return { ...engine, warm: warm[at] ?? [], cold: againstEmptyNode(workspace, launches), peakMiB };
  });
  printTable(
    title,
    [
      "Engine",
      "Index (s)",
      "Size (MB)",
      "Warm p50 (ms)",
      "Warm p95 (ms)",
      "Cold (ms)",
      "× empty Node",
      "Cold peak (MiB)",
    ],
    engines.map(({ name, buildMs, bytes, warm, cold, peakMiB }) => [
      name,
      (buildMs / 1000).toFixed(1),
      (bytes / 1e6).toFixed(1),
      median(warm).toFixed(2),
      percentile(warm, 0.95).toFixed(2),
      cold.ms.toFixed(0),
      cold.ratio.toFixed(2),
      peakMiB.toFixed(0),
    ]),
  );
  console.log(`
- A warm search is ${(median(warm[1] ?? []) / median(warm[0] ?? [])).toFixed(1)} times as fast as FTS5's.
- A full index, which also walks, parses and exports, takes ${(full.ms / baselines[0].buildMs).toFixed(1)} times FTS5's insert time and ${full.peakMiB.toFixed(0)} MiB.
- An unchanged refresh takes ${unchangedMs.toFixed(0)} ms, 1/${(full.ms / unchangedMs).toFixed(0)} of a full one.`);
}

/** Each query once, after a first pass that lets the JIT and SQLite's page cache settle. */
async function warmTimes(queries: string[], find: (query: string) => unknown): Promise<number[]> {
  for (const query of queries) await find(query);
  const times: number[] = [];
  for (const query of queries) times.push(await milliseconds(() => find(query)));
  return times;
}
