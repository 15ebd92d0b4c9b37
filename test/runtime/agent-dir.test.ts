import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAgent, loadAgentDir, serveAgentDir } from "../../src/runtime/index.js";
import { linkFolder, tempFolder, writeFiles } from "../support/sandbox.js";
import { fakeHost, skillFile } from "./support.js";

const schedule = (header, prompt = "Report.") => `---\n${header}\n---\n${prompt}\n`;

function agentDir(files) {
  const folder = tempFolder();
  writeFiles(folder, { "instructions.md": "\ufeffYou keep the books.\r\n", ...files });
  return folder;
}

function serve(agent, folder, options) {
  vi.useFakeTimers({ now: new Date("2030-01-01T08:58:00Z") });
  const served = serveAgentDir(agent, folder, options);
  onTestFinished(() => served.stop().finally(() => vi.useRealTimers()));
  return served;
}

test("reads schedules as people write them, and names each fault", () => {
  const folder = agentDir({
    "schedules/a.md": schedule("cron: */5 * * * * # often"),
    "schedules/b.md": schedule('name: nightly\r\ncron: @daily\r\nenabled: "yes"'),
    "schedules/c.md": schedule("name: nightly\nenabled: no"),
    "schedules/d.md": schedule("name: nightly\ncron: 0 1 * * *"),
    "schedules/e.md": schedule("cron: 61 * * * *"),
    "schedules/f.md": schedule("cron: 0 1 * * *\nenabled: flase"),
    "schedules/g.md": schedule("cron: 0 1 * * *", ""),
    "schedules/h.md": "No frontmatter.",
    "schedules/i.md": schedule("cron: 0 0 31 2 *"),
  });
  const { instructions, schedules, diagnostics } = loadAgentDir(folder);
  expect(instructions).toBe("You keep the books.");
  expect(schedules).toMatchObject([
    { name: "a", cron: "*/5 * * * *", enabled: true, prompt: "Report." },
    { name: "nightly", cron: "@daily", enabled: true },
    { name: "nightly", enabled: false },
  ]);
  expect(diagnostics.map(({ code, path }) => [code, path])).toEqual(
    [..."defghi"].map((name) => ["INVALID_SCHEDULE", join(folder, "schedules", `${name}.md`)]),
  );
});

test("needs instructions, and loads no part that is linked in from outside", () => {
  expect(() => loadAgentDir(tempFolder())).toThrow(expect.objectContaining({ code: "NOT_AN_AGENT_DIR" }));
  const [folder, outside] = [agentDir({}), agentDir({ "a.md": schedule("cron: 0 1 * * *") })];
  for (const part of ["skills", "schedules"]) linkFolder(outside, join(folder, part));
  expect(loadAgentDir(folder)).toMatchObject({
    skillDirs: [],
    schedules: [],
    diagnostics: [{ code: "LINK_LEAVES_ROOT" }, { code: "LINK_LEAVES_ROOT" }],
  });
});

test("runs each enabled schedule on time, in a session that alone has the private skills", async () => {
  const folder = agentDir({
    "agent.acl": 'skill_dirs = "shared"',
    "shared/ledger.md": skillFile("ledger", { description: "Shared." }),
    "skills/ledger.md": skillFile("ledger", { description: "Private." }),
    "schedules/morning.md": schedule("cron: 0 9 * * *", "Open the books."),
    "schedules/later.md": schedule("cron: 5 9 * * *"),
    "schedules/off.md": schedule("cron: * * * * *\nenabled: false"),
  });
  const host = fakeHost(async ({ sessionId, system, prompt, callTool }) => {
    const { metadata } = await callTool("search_skills", "ledger");
    return { text: [sessionId, system.split("\n")[0], prompt, metadata.skills[0].description].join(" ") };
  });
  const agent = createAgent({ host });
  const outputs = [];
  const served = serve(agent, folder, { onRun: (_, { output }) => outputs.push(output) });
  expect(served.schedules.map(({ session }) => session.id)).toEqual(["schedule:later", "schedule:morning"]);

  await vi.advanceTimersByTimeAsync(3 * 60_000);
  expect(outputs).toEqual(["schedule:morning You keep the books. Open the books. Private."]);
  for (const workspace of [folder, tempFolder()]) {
    expect(agent.session(workspace, { builtinSkills: false }).skills).toEqual([]);
  }
  await served.stop();
  await vi.advanceTimersByTimeAsync(10 * 60_000);
  expect(outputs).toHaveLength(1);
});

test("a failed run does not end the schedule, runs never overlap, and stop cancels", async () => {
  const runModel = vi.fn(() => new Promise(() => {})).mockRejectedValueOnce(new Error("down"));
  const errors = [];
  const folder = agentDir({ "schedules/a.md": schedule('cron: "* * * * *"') });
  const served = serve(createAgent({ host: { runModel } }), folder, {
    onRun: (_, { error }) => errors.push(error),
  });
  await vi.advanceTimersByTimeAsync(5 * 60_000);
  const triggered = served.schedules[0].trigger();
  expect(runModel).toHaveBeenCalledTimes(2);
  await served.stop();
  expect([errors, (await triggered).error]).toEqual([
    ["EXECUTION_FAILED", "SESSION_CLOSED"],
    "SESSION_CLOSED",
  ]);
});

test("the folder's config is read with the agent's env", () => {
  const folder = agentDir({
    "agent.acl": 'skill_dirs = env("TEAM_SKILLS")',
    "team/ledger.md": skillFile("ledger"),
    "schedules/a.md": schedule("cron: 0 12 * * *"),
  });
  const agent = createAgent({ host: fakeHost(vi.fn()), env: { TEAM_SKILLS: "team" } });
  const [{ session }] = serve(agent, folder, { builtinSkills: false }).schedules;
  expect(session.skills).toMatchObject([{ name: "ledger" }]);
});

test("times are in UTC unless a zone is given", () => {
  const folder = agentDir({ "schedules/a.md": schedule("cron: 0 12 * * *") });
  const agent = createAgent({ host: fakeHost(vi.fn()) });
  const next = (options) => serve(agent, folder, options).schedules[0].nextRun().toISOString();
  expect(next({})).toBe("2030-01-01T12:00:00.000Z");
  expect(next({ timezone: "Europe/Oslo" })).toBe("2030-01-01T11:00:00.000Z");
  expect(() => next({ timezone: "Mars" })).toThrow("time zone");
});
