import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readStore } from "../../src/learning/store.js";
import { learn } from "../../src/operations/learn.js";
import { search } from "../../src/operations/search.js";
import { semanticStatus } from "../../src/operations/semantic.js";
import { disable, enable, planEnable } from "../../src/search/meaning/enable.js";
import { VectorIndex } from "../../src/search/meaning/vector-index.js";
import { teach } from "../learning/support.js";
import { openCatalog } from "../support/catalog.js";
import { sandbox, skillText, writeFiles } from "../support/sandbox.js";
import { installStandInRuntime, MODEL_FILES, serveModel } from "./stand-in-model.js";

const skill = (name, description, body = undefined) => ({
  [`.agents/skills/${name}/SKILL.md`]: skillText(name, description, body),
});
const SKILLS = {
  ...skill("kiln-log", "Records the firing of a pottery kiln."),
  ...skill("tide-tables", "Reads tide tables for a harbour.", "Ask xtide for the station."),
};

async function enabled(files = SKILLS) {
  const box = sandbox(files);
  const log = installStandInRuntime(box.library);
  const folder = join(box.root, "model");
  writeFiles(folder, MODEL_FILES);
  await enable(box.context, await planEnable(box.context, folder));
  const ask = async (query, catalog = openCatalog(box)) => {
    const notices = [];
    const results = await search(catalog, query, { onNotice: (notice) => notices.push(notice) });
    return { names: results.map(({ name }) => name), notices };
  };
  /** The texts read since the last call. */
  const texts = () => {
    const lines = readFileSync(log, "utf8").split("\n");
    writeFileSync(log, "");
    return lines;
  };
  return { box, folder, ask, texts };
}

test("meaning finds what words miss, until it is disabled", async () => {
  const { box, ask } = await enabled();
  const catalog = openCatalog(box);
  expect(await ask("ceramics", catalog)).toEqual({ names: ["kiln-log"], notices: [] });
  disable(box.context);
  expect(await ask("ceramics", catalog)).toEqual({ names: [], notices: [] });
});

test("exact names stay first, body words still count, and small talk finds nothing", async () => {
  const { ask } = await enabled({ ...SKILLS, ...skill("oven", "Times a loaf of bread dough.") });
  expect((await ask("oven")).names).toEqual(["oven", "kiln-log"]);
  expect((await ask("xtide")).names).toEqual(["tide-tables"]);
  expect((await ask("how are you today?")).names).toEqual([]);
});

test("an English model is not asked about a query in another language", async () => {
  const { ask, texts } = await enabled();
  expect(await ask("la marea en el harbour")).toEqual({ names: ["tide-tables"], notices: [] });
  expect(texts()).not.toContain("la marea en el harbour");
});

test("a refresh embeds only what changed, even after the index is rebuilt", async () => {
  const { box, texts } = await enabled();
  await box.run(["refresh"]);
  expect(texts()).toContain("Reads tide tables for a harbour.");
  writeFiles(box.home, skill("kiln-log", "Plans a glaze."));
  rmSync(join(box.library, ".index"), { recursive: true });
  await openCatalog(box).refresh();
  const again = texts();
  expect(again).toContain("Plans a glaze.");
  expect(again).not.toContain("Reads tide tables for a harbour.");
});

test("a running server finds a new skill by meaning, and forgets a removed one", async () => {
  const { box, ask } = await enabled();
  const catalog = openCatalog(box);
  expect((await ask("ebb", catalog)).names).toEqual(["tide-tables"]);
  rmSync(join(box.home, ".agents/skills/tide-tables"), { recursive: true });
  writeFiles(box.home, skill("swell", "Forecasts the sea."));
  expect((await ask("ebb", catalog)).names).toEqual(["swell"]);
});

test("an interrupted run resumes, and until then search goes by words and says so", async () => {
  const many = Array.from({ length: 200 }, (_, at) => skill(`filler-${at}`, `Handles item ${at}.`));
  const { box, ask, texts } = await enabled(Object.assign({}, SKILLS, ...many));
  const catalog = openCatalog(box);
  const interrupt = (done) => {
    if (done === 100) throw new Error("interrupted");
  };
  await expect((await catalog.embeddings()).update(interrupt)).rejects.toThrow("interrupted");
  expect(await semanticStatus(catalog)).toMatchObject({ embedded: 64 });
  expect(await ask("pottery", catalog)).toEqual({
    names: ["kiln-log"],
    notices: [expect.stringContaining("capfind refresh")],
  });

  texts();
  await catalog.refresh();
  expect(texts().filter((text) => text.startsWith("Handles")).length).toBeLessThan(100);
  expect(await ask("ceramics", catalog)).toEqual({ names: ["kiln-log"], notices: [] });
});

test.each([
  ["missing weights", ({ folder }) => rmSync(join(folder, "onnx"), { recursive: true })],
  [
    "damaged weights that would load",
    ({ folder }) => writeFiles(folder, { "onnx/model.onnx": "weights, bent" }),
  ],
  ["a damaged tokenizer", ({ folder }) => writeFiles(folder, { "tokenizer.json": "{" })],
  ["damaged settings", ({ box }) => writeFiles(box.library, { "semantic.json": "{" })],
])("with %s, search answers by words and says so, and refresh only warns", async (_, damage) => {
  const setup = await enabled();
  damage(setup);
  expect(await setup.ask("pottery")).toEqual({
    names: ["kiln-log"],
    notices: [expect.stringContaining("words alone")],
  });
  const { diagnostics } = await openCatalog(setup.box).refresh();
  expect(diagnostics).toMatchObject([{ level: "warning", path: join(setup.box.library, "semantic.json") }]);
});

test("damaged vectors are computed again", async () => {
  const { box, ask } = await enabled();
  await ask("ceramics");
  const folder = join(box.library, ".semantic");
  writeFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith("vectors")),
    ),
    "x".repeat(5000),
  );
  expect(await ask("ceramics")).toEqual({ names: ["kiln-log"], notices: [] });
});

test("a model that does not load is never switched on", async () => {
  const { box, ask } = await enabled();
  const broken = join(box.root, "broken");
  writeFiles(broken, { ...MODEL_FILES, "onnx/model.onnx": "<html>" });
  await expect(enable(box.context, await planEnable(box.context, broken))).rejects.toMatchObject({
    code: "MODEL_UNAVAILABLE",
  });
  expect((await ask("ceramics")).names).toEqual(["kiln-log"]);
});

test.each([
  ["test/other", MODEL_FILES, "NOT_FOUND"],
  ["../no/such/folder", MODEL_FILES, "NOT_FOUND"],
  ["test/tiny", { "model.safetensors": "", "tokenizer.json": "{}" }, "UNSUPPORTED_MODEL"],
])("the model %s is refused before anything is written", async (name, files, code) => {
  const box = sandbox();
  const { env } = await serveModel(files);
  await expect(planEnable({ ...box.context, env }, name)).rejects.toMatchObject({ code });
  expect(existsSync(box.library)).toBe(false);
});

test("the command says what it downloads, fetches it once, repairs it and purges it", async () => {
  const box = sandbox(SKILLS);
  const { env, requests } = await serveModel();
  const downloads = () => requests.splice(0).filter((request) => /^GET .*resolve/.test(request));
  const planned = await box.run(["semantic", "enable", "--model", "test/tiny", "--dry-run"], { env });
  expect(planned.stdout).toMatch(/onnxruntime-node@.*onnx\/model\.onnx/s);
  expect([downloads(), existsSync(box.library)]).toEqual([[], false]);

  installStandInRuntime(box.library);
  const status = await box.json(["semantic", "enable", "--model", "test/tiny"], { env });
  expect(status).toMatchObject({ enabled: true, model: "test/tiny", embedded: status.total });
  expect(downloads()).toHaveLength(2);
  await box.json(["semantic", "enable"], { env });
  expect(await box.json(["search", "ceramics"], { env })).toMatchObject([{ name: "kiln-log" }]);
  expect(requests).toEqual([]);

  writeFiles(status.folder, { "onnx/model.onnx": "" });
  const degraded = await box.run(["search", "pottery", "--json"]);
  expect(JSON.parse(degraded.stdout)).toMatchObject([{ name: "kiln-log" }]);
  expect(degraded.stderr).toContain("words alone");
  expect(await box.json(["semantic", "status"])).toMatchObject({ problem: { code: "MODEL_UNAVAILABLE" } });
  expect(await box.json(["semantic", "enable"], { env })).not.toHaveProperty("problem");

  await box.json(["semantic", "disable", "--purge"]);
  expect(await box.json(["semantic", "status"])).toEqual({ enabled: false });
  expect(existsSync(join(box.library, ".semantic"))).toBe(false);
});

test("the pass over signs keeps the true nearest vector, even when all vectors lean one way", () => {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647 - 0.5;
  };
  const vectors = new Map(
    Array.from({ length: 2000 }, (_, doc) => [
      doc,
      Int8Array.from({ length: 384 }, () => 80 + 60 * random()),
    ]),
  );
  const index = new VectorIndex(vectors);
  for (const doc of [0, 700, 1999]) {
    const noisy = Float32Array.from(vectors.get(doc), (value) => value + 60 * random());
    const length = Math.hypot(...noisy);
    const query = noisy.map((value) => value / length);
    expect(index.near(query, 5, undefined)).toContain(doc);
    expect(index.near(query, 5, (other) => other !== doc)).not.toContain(doc);
  }
});

test("learned words are embedded once, count by their meaning, and take their vector along when forgotten", async () => {
  const { box, ask, texts } = await enabled({
    ...skill("north", "Plans a weekly schedule."),
    ...skill("south", "Plans a weekly schedule."),
  });
  const catalog = openCatalog(box);
  await teach(catalog, [
    ["plan my pottery", "north"],
    ["plan my bread", "south"],
  ]);
  expect((await ask("plan a weekly loaf", catalog)).names[0]).toBe("south");
  expect(texts()).toContain("bread plan");
  expect((await ask("plan weekly ceramics", catalog)).names[0]).toBe("north");
  expect(texts()).not.toContain("bread plan");

  await teach(catalog, [["a sailboat", "south"]]);
  await ask("plan", catalog);
  expect(texts().filter((text) => /bread|pottery/.test(text))).toEqual([expect.stringContaining("sailboat")]);
  await learn(catalog, { forget: true, skill: "north" });
  expect(readStore(box.context, (db) => db.prepare("SELECT * FROM vectors").all())).toHaveLength(1);
});
