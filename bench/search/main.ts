import { join } from "node:path";
import { parseArgs } from "node:util";
import { registerSource } from "../../src/catalog/sources.js";
import { plural } from "../../src/text.js";
import {
  corpusFolder,
  multiply,
  readQueries,
  readSkills,
  readTools,
  writeSkills,
} from "../support/corpus.js";
import { describeMachine } from "../support/report.js";
import { inWorkspace, type Workspace } from "../support/workspace.js";
import { fts5, miniSearch } from "./baselines.js";
import { type CatalogEntry, SKILL_SETS, skillCatalog, TOOL_SETS, toolCatalog } from "./catalogs.js";
import { measureContextCost } from "./context-cost.js";
import { copyVectors, measureMeaningSpeed, withModel } from "./meaning.js";
import { declareTools, finderOf, withCatalog } from "./product.js";
import { QualityTable } from "./quality.js";
import { type Baselines, measureSpeed } from "./speed.js";

const USAGE = "npm run bench -- CORPUS_DIR [--model NAME_OR_FOLDER] [--small]";
const LARGER = 10;

const { values: flags, positionals } = parseArgs({
  options: { model: { type: "string" }, small: { type: "boolean" } },
  allowPositionals: true,
});
const corpus = corpusFolder(positionals[0], USAGE);
const skills = readSkills(corpus);
const timedQueries = readQueries(corpus, "skills-model-labelled").map(({ query }) => query);
const warmUp = readQueries(corpus, "metatool")
  .slice(0, 1000)
  .map(({ query }) => query);

console.log(describeMachine());
await inWorkspace(async (workspace) => {
  await measureTools(workspace);
  await measureSkills(workspace, 1);
  if (!flags.small) await measureSkills(workspace, LARGER);
});

async function measureTools(workspace: Workspace): Promise<void> {
  const quality = new QualityTable(corpus);
  for (const set of TOOL_SETS) {
    const tools = readTools(corpus, set);
    declareTools(workspace.context, tools);
    await withBaselines(workspace, toolCatalog(tools), async (baselines) => {
      for (const { name, find } of baselines) await quality.measure(name, [set], find);
    });
    const measure = (engine: string) =>
      withCatalog(workspace.context, async (catalog) => {
        await catalog.refresh();
        await quality.measure(engine, [set], finderOf(catalog));
      });
    await measure("capfind");
    if (flags.model) await withModel(workspace, flags.model, () => measure("capfind + model"));
  }
  declareTools(workspace.context, []);
  quality.print("Quality on tools");
}

/** In the larger library every answer has nine near-copies, so only speed is measured there. */
async function measureSkills(workspace: Workspace, times: number): Promise<void> {
  const { root, context } = workspace;
  const size = plural(skills.length * times, "skill");
  const labels = writeSkills(join(root, "skills"), multiply(skills, times));
  registerSource(context, { id: "corpus", path: join(root, "skills") });

  const quality = times === 1 ? new QualityTable(corpus) : undefined;
  const measure = (engine: string) =>
    withCatalog(context, async (catalog) => quality?.measure(engine, SKILL_SETS, finderOf(catalog, labels)));
  await withBaselines(workspace, skillCatalog(multiply(skills, times)), async (baselines) => {
    await measureSpeed(size, workspace, baselines, { warmUp, timed: timedQueries });
    for (const { name, find } of baselines) await quality?.measure(name, SKILL_SETS, find);
  });
  await measure("capfind");
  if (quality) await withCatalog(context, (catalog) => measureContextCost(catalog, timedQueries));

  if (flags.model) {
    await withModel(workspace, flags.model, async (model) => {
      if (times > 1) await copyVectors(workspace, model);
      await measureMeaningSpeed(`Speed with the model at ${size}`, workspace, model, timedQueries);
      await measure("capfind + model");
    });
  }
  quality?.print(`Quality on ${size}`);
}

async function withBaselines(
  { root }: Workspace,
  entries: CatalogEntry[],
  use: (baselines: Baselines) => Promise<void>,
): Promise<void> {
  const baselines: Baselines = [fts5(root, entries), miniSearch(root, entries)];
  await use(baselines);
  for (const baseline of baselines) baseline.close();
}
