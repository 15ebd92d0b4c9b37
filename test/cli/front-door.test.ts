import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/command-table.js";
import { sandbox, skillText, writeFiles } from "../support/sandbox.js";
import { HAS_TERMINAL, runOnTerminal } from "../support/terminal.js";
import { laptop } from "./laptop.js";

const NOTES = skillText("release-notes", "Draft release notes and a changelog from the git history.");

describe("help", () => {
  test("fits a screen, and `help --all` has the rest", async () => {
    const { run } = sandbox();
    const { stdout } = await run(["--help"]);
    expect(stdout.split("\n").length).toBeLessThanOrEqual(35);
    expect(stdout.match(/^ {2}[a-z]/gm)).toHaveLength(13);
    const all = (await run(["help", "--all"])).stdout;
    for (const name of Object.values(COMMANDS).flatMap(Object.keys))
      expect(all).toMatch(new RegExp(`^ {2}${name}\\b`, "m"));
  });
});

describe("familiar spellings", () => {
  test("add SOURCE, ls, find and rm, with -g and claude-code", async () => {
    const box = laptop();
    writeFiles(box.project, { "team/release-notes/SKILL.md": NOTES });
    const link = join(box.home, ".claude/skills/release-notes");
    await box.json(["add", "./team", "-g", "--agent", "claude-code", "--yes"]);
    expect(existsSync(link)).toBe(true);
    expect((await box.json(["find", "draft a changelog"]))[0].name).toBe("release-notes");
    expect(await box.json(["ls", "-g", "--agent", "claude-code"])).toContainEqual(
      expect.objectContaining({ name: "release-notes", agents: ["claude"] }),
    );
    await box.json(["rm", "release-notes", "-g", "--yes"]);
    expect(existsSync(link)).toBe(false);
  });

  test("remove NAME --agent takes it from that agent alone", async () => {
    const box = laptop();
    await box.json(["adopt", "commit", "--yes"]);
    await box.json(["remove", "commit", "--agent", "codex"]);
    const row = (await box.json(["list"])).find(({ name }) => name === "commit");
    expect(row.agents.toSorted()).toEqual(["claude", "gemini"]);
  });
});

test.runIf(HAS_TERMINAL)("list has one row a skill, with its agents, source, cost and use", async () => {
  const { screen } = await runOnTerminal(laptop(), ["list"]);
  expect(screen).toMatch(/^Name +Agents +Source +Tokens +Use$/m);
  expect(screen.match(/^commit .*/gm)).toEqual([
    expect.stringMatching(/codex,claude,gemini +\S.* +\d+ +no data$/),
  ]);
});

describe("completion", () => {
  const offered = async (box, ...words) =>
    (await box.run(["complete", "--", ...words])).stdout
      .trim()
      .split("\n")
      .map((line) => line.split("\t")[0]);

  test("offers commands, flags, agents and the names of skills", async () => {
    const box = laptop({ ".claude/skills/odd/SKILL.md": skillText("'$(reboot)'", "Has an odd name.") });
    await box.json(["refresh"]);
    expect(await offered(box, "ad")).toEqual(["add", "adopt", ":4"]);
    expect(await offered(box, "search", "--js")).toEqual(["--json", ":4"]);
    expect(await offered(box, "list", "--agent", "cla")).toContain("claude");
    expect(await offered(box, "show", "")).toContain("pdf");
    expect((await offered(box, "show", "")).join()).not.toContain("reboot");
  });

  test("leaves a path to the shell", async () => {
    expect(await offered(laptop(), "test", "./dr")).toEqual([":0"]);
    expect(await offered(laptop(), "validate", "dr")).toEqual([":0"]);
  });

  test.each(["bash", "zsh", "fish", "powershell"])("has a script for %s", async (shell) => {
    expect((await sandbox().run(["completion", shell])).stdout).toContain("capfind complete");
  });
});

describe("for authors", () => {
  test("add --link makes each edit live, and remove leaves the draft", async () => {
    const box = laptop();
    writeFiles(box.project, { "release-notes/SKILL.md": NOTES });
    const draft = join(box.project, "release-notes/SKILL.md");
    const seen = join(box.home, ".codex/skills/release-notes/SKILL.md");
    await box.json(["add", "--link", "./release-notes", "--agent", "codex"]);
    writeFileSync(draft, `${NOTES}More.\n`);
    expect(readFileSync(seen, "utf8")).toContain("More.");
    await box.json(["remove", "release-notes"]);
    expect([existsSync(seen), existsSync(draft)]).toEqual([false, true]);
  });

  test("test ranks a draft against the library, names its rivals, and leaves the index alone", async () => {
    const box = laptop();
    const description = "Review a pull request or a diff for security bugs.";
    writeFiles(box.project, { "audit/SKILL.md": skillText("audit", description) });
    const result = await box.json(["test", "./audit", "look for security bugs"]);
    expect(result).toMatchObject({ passed: true, prompts: [{ rank: 1 }] });
    expect(result.collisions.map(({ id }) => id).join()).toContain(":review");
    expect((await box.json(["list"])).map(({ name }) => name)).not.toContain("audit");
  });

  test("test runs the author's should_trigger file, and its exit status says how it went", async () => {
    const box = laptop();
    const run = (cases) => {
      writeFiles(box.project, {
        "release-notes/SKILL.md": NOTES,
        "release-notes/evals/triggers.json": cases,
      });
      return box.run(["test", "./release-notes"]);
    };
    const cases = [
      { query: "write the changelog for this release", should_trigger: true },
      { query: "fill in this PDF form", should_trigger: false },
    ];
    expect(await run(cases)).toMatchObject({ status: 0, stdout: expect.stringContaining("2 of 2 prompts") });
    const missed = await run([...cases, { query: "resize the photo", should_trigger: true }]);
    expect(missed).toMatchObject({ status: 1, stdout: expect.stringMatching(/FAIL +resize the photo/) });
  });
});

test("a command that could do nothing that was asked does not exit 0", async () => {
  const { run } = sandbox();
  expect((await run(["add", "--all"])).status).toBe(1);
  expect((await run(["auto", "enable", "--all"])).status).toBe(1);
});
