import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as library from "../src/index.js";
import { REPOSITORY, runNode, sandbox, skillText, writeFiles } from "./support/sandbox.js";

function open(box) {
  const capfind = library.openCapfind({ env: box.env, cwd: box.project });
  onTestFinished(() => capfind.close());
  return capfind;
}

test("exports only what is promised", () => {
  expect(Object.keys(library).sort()).toEqual(["CapfindError", "openCapfind"]);
});

test("the example in the docs runs", async () => {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs", "library.md"), "utf8"));
  const { stdout } = await runNode(["--input-type=module", "--eval", code], {
    cwd: REPOSITORY,
    env: sandbox().env,
  });
  expect(stdout).toBe("code-review is approved\n");
});

test("a skill is installed, vetted, activated, updated, blocked and removed", async () => {
  const box = sandbox({
    "downloads/kiln/SKILL.md": skillText("kiln", "Fires pottery. Use when glazing stoneware."),
  });
  const capfind = open(box);
  await capfind.install(join(box.home, "downloads/kiln"));
  const [{ id }] = await capfind.search("fire pottery");
  expect((await capfind.validate(id)).skills).toMatchObject([{ id }]);

  const { plan } = await capfind.prepareActivation(id, { agent: "claude" });
  expect(await capfind.activate(id, { agent: "claude" })).toMatchObject({
    status: "activated",
    path: plan.target,
  });
  expect(await capfind.list({ agent: "claude" })).toMatchObject([{ id }]);
  await capfind.deactivate(id, { agent: "claude" });
  expect(existsSync(plan.target)).toBe(false);

  writeFiles(box.home, { "downloads/kiln/cones.md": "Cone 6." });
  await capfind.update();
  await capfind.restore();
  expect((await capfind.load(id, { path: "cones.md" })).content).toBe("Cone 6.");
  expect(await capfind.verify()).toMatchObject([{ name: "kiln" }]);

  await capfind.trust(id, "blocked", { reason: "Too hot." });
  await expect(capfind.load(id)).rejects.toMatchObject({ name: "CapfindError", code: "UNTRUSTED" });
  await capfind.undo({ id: (await capfind.history())[0].id });
  await capfind.uninstall(["kiln"]);
  expect(await capfind.search("fire pottery")).toEqual([]);
});

test("sources and the archive", async () => {
  const box = sandbox({
    "team/loom/SKILL.md": skillText("loom", "Weaves."),
    ".claude/skills/kiln/SKILL.md": skillText("kiln", "Fires."),
  });
  const capfind = open(box);
  await capfind.registerSource({ id: "team", path: "~/team" });
  expect((await capfind.show("team:skill:loom")).source_id).toBe("team");
  await capfind.unregisterSource("team");
  expect(await capfind.listSources()).toEqual([]);

  await capfind.archive({ names: ["kiln"], apply: true });
  expect((await capfind.show("claude:skill:kiln")).installation_state).toBe("archived");
  await capfind.unarchive();
  expect((await capfind.show("claude:skill:kiln")).installation_state).toBe("available");
});
