import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { declareTools } from "../../bench/search/product.js";
import { readPrompt } from "../../src/hook/prompt.js";
import { suggestSkills } from "../../src/hook/route.js";
import { learn } from "../../src/operations/learn.js";
import { refresh } from "../../src/operations/refresh.js";
import { search, searchHits } from "../../src/operations/search.js";
import { MIN_CONFIDENCE } from "../../src/search/confidence.js";
import { openCatalog } from "../support/catalog.js";
import { RECORDING_CLIENTS, record, START } from "../support/records.js";
import { skillText, writeFiles } from "../support/sandbox.js";
import { BOAT, filesUnder, firstFor, lessonsOf, library, teach } from "./support.js";

test("a file teaches search and the hook words that no description has", async () => {
  const { box, catalog } = library();
  const hinted = () =>
    catalog.read((view) =>
      suggestSkills(box.context, view, readPrompt(BOAT, "smart")).map(({ name }) => name),
    );
  expect([await firstFor(catalog, "sailboat"), await hinted()]).toEqual([undefined, []]);

  const result = await teach(catalog, [
    [BOAT, "tide-tables"],
    ["is the water deep enough for my sailboat at the jetty", "Tide-Tables"],
    ["anything", "no-such-skill"],
    ["sk-4f9a 12345", "kiln-log"],
  ]);
  expect(result).toMatchObject({ enabled: false, learned: 2, skipped: 2, unknown_labels: ["no-such-skill"] });
  expect([await firstFor(catalog, "sailboat"), await hinted()]).toEqual(["tide-tables", ["tide-tables"]]);
  const [{ explanation }] = await search(catalog, "my sailboat", { explain: true });
  expect(explanation.learned.words).toEqual(["sailboat"]);
});

test("an author's tests teach their skill what should trigger it, and nothing else", async () => {
  const { box, catalog } = library();
  const file = ".agents/skills/tide-tables/evals/trigger.json";
  const cases = [
    { query: BOAT, should_trigger: true },
    { query: "bake a loaf", should_trigger: false },
  ];
  writeFiles(box.home, { [file]: cases });
  expect(await learn(catalog, { files: [`~/${file}`] })).toMatchObject({ learned: 1, skipped: 1 });
  expect(await lessonsOf(catalog)).toEqual({ "tide-tables": ["jetty", "leave", "sailboat", "tomorrow"] });
});

test("nothing is stored until asked, nor by a dry run, and a repeat adds nothing", async () => {
  const { box, catalog } = library();
  record(box.home, "claude", [
    ["prompt", BOAT],
    ["skill", "tide-tables"],
  ]);
  await refresh(catalog);
  await learn(catalog, { explain: true });
  expect(await learn(catalog, { enable: true, dryRun: true })).toMatchObject({ learned: 1, enabled: true });
  expect(existsSync(join(box.library, ".learned"))).toBe(false);
  await learn(catalog, { history: true });
  expect(await learn(catalog, { history: true })).toMatchObject({ learned: 0, repeated: 1, examples: 1 });
});

test("no prompt, secret or name reaches the disk, and forgetting leaves no word anywhere", async () => {
  const { box, catalog } = library();
  const prompt =
    "Tell Priya Raman when my sailboat can leave the jetty, token ghp_x7Kq2, the password is walnut";
  record(box.home, "claude", [
    ["prompt", prompt],
    ["skill", "tide-tables"],
  ]);
  await learn(catalog, { enable: true });
  expect(filesUnder(box.library)).toMatch(/sailboat/);
  expect(filesUnder(box.library)).not.toMatch(/priya|raman|x7Kq2|walnut|sailboat can/i);
  expect(readFileSync(join(box.library, ".learned", ".gitignore"), "utf8")).toBe("*\n");

  expect(await learn(catalog, { forget: true })).toMatchObject({ enabled: false, capabilities: 0 });
  await refresh(catalog);
  expect(filesUnder(box.library)).not.toMatch(/sailboat/);
  expect(await firstFor(catalog, "sailboat")).toBeUndefined();
});

test("a word that the prompt refuses is not learned", async () => {
  const { catalog } = library();
  await teach(catalog, [["launch the sailboat without an engine", "tide-tables"]]);
  expect(await lessonsOf(catalog)).toEqual({ "tide-tables": ["launch", "sailboat", "without"] });
});

test("one skill can be forgotten alone", async () => {
  const { box, catalog } = library();
  await teach(catalog, [
    [BOAT, "tide-tables"],
    ["my teapot cracked", "kiln-log"],
  ]);
  await learn(catalog, { forget: true, skill: "tide-tables" });
  expect(Object.keys(await lessonsOf(catalog))).toEqual(["kiln-log"]);
  expect(filesUnder(box.library)).not.toMatch(/sailboat/);
  await expect(learn(catalog, { forget: true, skill: "tide-tables" })).rejects.toMatchObject({
    code: "NOT_FOUND",
  });
});

test("what was learned outlives the index, and follows a skill that moves", async () => {
  const { box, catalog } = library();
  await teach(catalog, [[BOAT, "tide-tables"]]);
  catalog.close();
  for (const folder of [join(box.library, ".index"), join(box.home, ".agents/skills/tide-tables")])
    rmSync(folder, { recursive: true });
  writeFiles(box.home, { ".claude/skills/tides/SKILL.md": skillText("tide-tables", "Rewritten.") });
  expect((await search(openCatalog(box), BOAT))[0].id).toBe("claude:skill:tide-tables");
});

describe.each(RECORDING_CLIENTS)("the history of %s", (client) => {
  test("teaches skills, tools, servers, and what capfind loaded", async () => {
    const { box, catalog } = library();
    declareTools(box.context, [{ server: "my-oven", name: "set_heat", description: "Sets the heat." }]);
    const finder = "local-capability-finder";
    record(box.home, client, [
      ["prompt", BOAT],
      ["skill", "tide-tables"],
      ["output", "walnut orchard gossip"],
      ["tool", "my-oven", "set_heat", { note: "walnut" }],
      ["prompt", "yes please"],
      ["skill", "bread-timer"],
      ["prompt", "<task-notification>walnut orchard gossip</task-notification>"],
      ["skill", "bread-timer"],
      ["prompt", "my teapot cracked overnight"],
      ["tool", finder, "search_capabilities", { query: "ceramic glaze defects" }],
      ["tool", finder, "load_skill", { capability_id: "archive:skill:kiln-log" }],
      ["tool", "my-oven", "never_probed", {}],
    ]);
    await learn(catalog, { history: true });
    expect(await lessonsOf(catalog)).toEqual({
      "tide-tables": ["jetty", "leave", "sailboat", "tomorrow"],
      set_heat: ["jetty", "leave", "sailboat", "tomorrow"],
      "kiln-log": ["ceramic", "cracked", "defects", "glaze", "overnight", "teapot"],
      "my-oven": ["cracked", "overnight", "teapot"],
    });
  });

  test("goes on teaching at each refresh, across a turn that was under way, until learning is off", async () => {
    const { box, catalog } = library();
    record(box.home, client, [["prompt", BOAT]]);
    await learn(catalog, { enable: true });
    record(box.home, client, [["skill", "tide-tables"]], { at: START + 5000 });
    await refresh(catalog);
    await learn(catalog, { disable: true });
    record(
      box.home,
      client,
      [
        ["prompt", "my teapot cracked overnight"],
        ["skill", "kiln-log"],
      ],
      { at: START + 9000 },
    );
    await refresh(catalog);
    expect(Object.keys(await lessonsOf(catalog))).toEqual(["tide-tables"]);
  });
});

test("with read_usage off, no transcript is read", async () => {
  const { box, catalog } = library();
  record(box.home, "claude", [
    ["prompt", BOAT],
    ["skill", "tide-tables"],
  ]);
  writeFiles(box.library, { "settings.json": { read_usage: false } });
  await expect(learn(catalog, { history: true })).rejects.toThrow(/switched off/);
  await learn(catalog, { enable: true });
  await refresh(catalog);
  expect(await lessonsOf(catalog)).toEqual({});
});

/** Distinct prompts of ordinary words. */
function manyPrompts(count, common) {
  const list = readFileSync(join(import.meta.dirname, "../../node_modules/dictionary-en/index.dic"), "utf8");
  const words = list.match(/^[a-z]{9}(?=\/)/gm);
  return Array.from({ length: count }, (_, at) => `${common} ${words[at]} ${words[at + count]}`);
}

test("a much-used skill does not take the prompts of one that was never used", async () => {
  const { catalog } = library();
  const prompts = [
    ...manyPrompts(300, "help me plan my sailboat trip"),
    "pottery for the sailboat",
    "firing a flare",
  ];
  await teach(
    catalog,
    prompts.map((prompt) => [prompt, "tide-tables"]),
  );
  expect(await firstFor(catalog, "help me plan a pottery firing")).toBe("kiln-log");
  expect(await firstFor(catalog, "help me plan for the sailboat")).toBe("tide-tables");
});

test("a lesson stops growing, and new habits still get in", async () => {
  const { box, catalog } = library();
  await teach(
    catalog,
    manyPrompts(500, "sailboat").map((prompt) => [prompt, "tide-tables"]),
  );
  await teach(catalog, [["canoe", "tide-tables"]]);
  const [lesson] = (await learn(catalog, { explain: true })).lessons;
  expect(lesson.words).toHaveLength(150);
  expect(lesson.words[0]).toEqual({ word: "sailboat", weight: 1 });
  expect(lesson.words.map(({ word }) => word)).toContain("canoe");
  expect(statSync(join(box.library, ".learned", "words.sqlite")).size).toBeLessThan(100_000);
});

test("a damaged store fails no search, is named by learn, and can be forgotten", async () => {
  const { box, catalog } = library();
  await learn(catalog, { enable: true });
  writeFileSync(join(box.library, ".learned", "words.sqlite"), "damaged ".repeat(100));
  expect(await firstFor(catalog, "pottery")).toBe("kiln-log");
  await refresh(catalog);
  await expect(learn(catalog)).rejects.toMatchObject({ code: "DAMAGED_STATE" });
  await learn(catalog, { forget: true });
  expect(readdirSync(box.library)).not.toContain(".learned");
});

test.each([
  { forget: true, history: true },
  { enable: true, disable: true },
])("%j is refused", async (request) => {
  await expect(learn(library().catalog, request)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});

test("a prompt that comes again passes a never-used skill that shares a word with it", async () => {
  const { box, catalog } = library();
  writeFiles(box.home, { ".agents/skills/time-off/SKILL.md": skillText("time-off", "Books annual leave.") });
  expect(await firstFor(catalog, BOAT)).not.toBe("tide-tables");
  await teach(catalog, [[BOAT, "tide-tables"]]);
  expect(await firstFor(catalog, BOAT)).toBe("tide-tables");
  expect((await searchHits(catalog, BOAT, {}))[0].confidence).toBeGreaterThan(MIN_CONFIDENCE);
  expect(await firstFor(catalog, "book leave for tomorrow")).toBe("time-off");
});
