import { expect, it, vi } from "vitest";
import { sandbox, skillText, writeFiles } from "../support/sandbox.js";
import { converse } from "./rig/converse.js";

// Deleting thousands of folders outlasts the default.
vi.setConfig({ hookTimeout: 180_000 });

const STORES = { claude: ".claude", codex: ".codex", gemini: ".gemini", opencode: ".config/opencode" };
const firstRequest = async (client, { home, project }) =>
  (await converse(client, { home, cwd: project })).requests[0];

it.each(["gemini", "opencode"])(
  "slim shrinks the list of 3,000 skills that %s sends fiftyfold",
  async (client) => {
    const box = sandbox();
    const size = async () => Buffer.byteLength(await firstRequest(client, box));
    const empty = await size();
    for (let n = 0; n < 3000; n++) {
      const text = skillText(
        `routine-${n}`,
        `Explains routine ${n}. ${"Use it to plan a day in the workshop. ".repeat(6)}`,
      );
      writeFiles(box.home, { [`${STORES[client]}/skills/routine-${n}/SKILL.md`]: text });
    }
    const before = (await size()) - empty;
    await box.json(["slim", "--yes"]);
    const after = (await size()) - empty;

    expect(before).toBeGreaterThan(1_000_000);
    expect(after / before).toBeLessThan(0.02);
    expect((await box.json(["search", "routine-1234"]))[0].name).toBe("routine-1234");
  },
);

it.each(Object.keys(STORES))("the inventory names just the skills that %s sends", async (client) => {
  const skill = (name, keys = "") => `---\nname: ${name}\ndescription: A sample.\n${keys}---\nSteps.\n`;
  const own = `${STORES[client]}/skills`;
  const box = sandbox({
    ".agents/skills/zz-shared/SKILL.md": skill("zz-shared"),
    [`${own}/zz-plain/SKILL.md`]: skill("zz-plain"),
    [`${own}/set/zz-nested/SKILL.md`]: skill("zz-nested"),
    [`${own}/.old/zz-dotted/SKILL.md`]: skill("zz-dotted"),
    [`${own}/zz-manual/SKILL.md`]: skill("zz-manual", "disable-model-invocation: true\n"),
    [`${own}/zz-nameless/SKILL.md`]: "---\ndescription: A sample.\n---\nSteps.\n",
    [`${own}/zz-bare/SKILL.md`]: "Steps.\n",
    [`${own}/zz-off/SKILL.md`]: skill("zz-off"),
    ".claude/settings.json": { skillOverrides: { "zz-off": "off" } },
    ".codex/config.toml": '[[skills.config]]\nname = "zz-off"\nenabled = false\n',
    ".gemini/settings.json": { skills: { disabled: ["zz-off"] } },
    ".config/opencode/opencode.json": { permission: { skill: { "zz-off": "deny" } } },
  });
  const namesIn = (text) => [...new Set(text.match(/zz-[a-z]+/g))].sort();
  const { agents } = await box.json(["inventory", "--agent", client]);
  const expected = namesIn(agents[client].skills.map(({ name }) => name).join());
  expect(expected).toContain("zz-plain");
  expect(namesIn(await firstRequest(client, box))).toEqual(expected);
});
