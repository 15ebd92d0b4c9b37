import { join } from "node:path";
import { createAgent } from "../../src/runtime/index.js";
import { parseGrants } from "../../src/skill/grants.js";
import { parseSkill, readSkill } from "../../src/skill/parse.js";
import { type CorpusSkill, corpusFolder, readSkills, writeSkills } from "../support/corpus.js";
import { describeMachine, printTable } from "../support/report.js";
import { median, milliseconds } from "../support/timing.js";
import { inWorkspace } from "../support/workspace.js";

const SESSION_SIZE = 1000;
const ROUNDS = 21;

const corpus = readSkills(corpusFolder(process.argv[2], "npx tsx bench/runtime/main.ts CORPUS_DIR"));
console.log(describeMachine());
reportGrants(corpus);
await reportSession(evenSample(corpus, SESSION_SIZE));

function reportGrants(skills: CorpusSkill[]): void {
  const lists = skills
    .map(({ text, path }) => parseSkill(text, path).frontmatter?.["allowed-tools"])
    .filter((value) => value !== undefined)
    .map(parseGrants);
  const grants = lists.flatMap((list) => list.grants);
  const unread = lists.filter((list) => list.problems.length > 0 || list.grants.length === 0);
  printTable(
    "allowed-tools in the corpus",
    ["Skills with the key", "Not wholly read", "Grants", "With a pattern"],
    [[lists.length, unread.length, grants.length, grants.filter(({ pattern }) => pattern).length]],
  );
}

function reportSession(skills: CorpusSkill[]): Promise<void> {
  return inWorkspace(async ({ project, env }) => {
    const files = [...writeSkills(join(project, "skills"), skills).keys()];
    const open = () => createAgent({ env }).session(project, { skillDirs: ["skills"] });
    // The two take turns, so noise falls on both alike. The baseline is handed its paths, and walks no folder.
    const rounds: { read: number; open: number }[] = [];
    while (rounds.length < ROUNDS) {
      rounds.push({ read: await milliseconds(() => files.map(readSkill)), open: await milliseconds(open) });
    }
    const session = open();
    const search = () => milliseconds(() => session.tool("search_skills", "validate a form with zod"));
    const first = await search();
    const later: number[] = [];
    while (later.length < ROUNDS) later.push(await search());
    session.close();

    const figures = [
      median(rounds.map((round) => round.read)),
      median(rounds.map((round) => round.open)),
      median(rounds.map((round) => round.open / round.read)),
      first,
      median(later),
    ];
    printTable(
      `A session over ${files.length} skills`,
      ["Read and parse (ms)", "Open (ms)", "Ratio", "First search (ms)", "Later searches (ms)"],
      [figures.map((figure) => figure.toFixed(2))],
    );
  });
}

function evenSample<T>(items: T[], size: number): T[] {
  const step = Math.max(1, Math.floor(items.length / size));
  return items.filter((_, index) => index % step === 0).slice(0, size);
}
