import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import * as z from "zod";
import { parseSkillUri, skillUri } from "../../src/finder/skill-uri.js";
import { connect, ERAS } from "../support/mcp.js";
import { sandbox, skillText } from "../support/sandbox.js";

const URI = "skill://agents/kiln-log/SKILL.md";
const FILES = {
  ".agents/skills/kiln-log/SKILL.md": skillText("kiln-log", "Records firings.").replaceAll("\n", "\r\n"),
  ".agents/skills/kiln-log/notes/cone 6.md": "\ufeffSlow.",
  ".agents/skills/kiln-log/chart.png": Uint8Array.of(0x89, 0xff, 0),
  ".agents/skills/kiln-log/.env": "KEY=1",
  ".agents/skills/loose/SKILL.md": skillText("loose", "Use when: never"),
  ".agents/skills/outer/SKILL.md": skillText("outer", "Holds another."),
  ".agents/skills/outer/inner/SKILL.md": skillText("inner", "Is held."),
};

const ask = (client, method, params) => client.request({ method, params }, z.looseObject({}));

test.each(Object.keys(ERAS))("lists nothing and serves any skill with true digests (%s)", async (era) => {
  const { client } = await connect(sandbox(FILES), era);
  expect(client.getServerCapabilities().extensions).toHaveProperty(["io.modelcontextprotocol/skills"]);
  expect((await ask(client, "skills/list")).skills).toEqual([]);
  expect((await client.listResources()).resources).toEqual([]);

  const { skill } = await ask(client, "skills/get", { uri: URI });
  expect(skill.frontmatter).toEqual({ name: "kiln-log", description: "Records firings." });
  expect(skill.resources).toHaveLength(3);
  for (const { uri, digest, size } of skill.resources) {
    const [{ text, blob }] = (await client.readResource({ uri })).contents;
    const bytes = blob ? Buffer.from(blob, "base64") : Buffer.from(text);
    expect([`sha256:${createHash("sha256").update(bytes).digest("hex")}`, bytes.length]).toEqual([
      digest,
      size,
    ]);
  }
});

test("refuses what is unknown, private, outside, invalid or blocked", async () => {
  const box = sandbox(FILES);
  await box.run(["trust", "agents:skill:inner", "blocked"]);
  const { client } = await connect(box, "modern");
  const paths = [
    "none/SKILL.md",
    "kiln-log/.env",
    "kiln-log/../loose/SKILL.md",
    "kiln-log/%2e%2e%2floose/SKILL.md",
  ];
  for (const path of [...paths, "kiln-log/%", "loose/SKILL.md", "inner/SKILL.md", "outer/inner/SKILL.md"]) {
    for (const method of ["skills/get", "resources/read"]) {
      await expect(ask(client, method, { uri: `skill://agents/${path}` })).rejects.toMatchObject({
        code: -32602,
      });
    }
  }
});

test("an address leads back to its ID", () => {
  for (const id of ["agents:skill:pdf", "my_source:skill:pdf:e2b95cd8"]) {
    expect(parseSkillUri(skillUri({ id, name: "pdf" })).id).toBe(id);
  }
  expect(skillUri({ id: "agents:skill:PDF Tools", name: "PDF Tools" })).toBeUndefined();
});
