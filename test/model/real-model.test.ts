import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox, skillText } from "../support/sandbox.js";

const SKILLS = {
  "kiln-log": "Records the firing of a pottery kiln.",
  "tide-tables": "Reads tide tables for a harbour departure.",
  "invoice-chaser": "Reminds customers of overdue invoices.",
  "flaky-test-hunter": "Finds why a test fails intermittently.",
};

/** None shares a word with its skill. */
const PARAPHRASES = {
  "baking ceramics and glazing clay bowls": "kiln-log",
  "clients have not paid their bills": "invoice-chaser",
};

/** What a download needs from this machine: its proxy, certificates, registry and hub. */
const NETWORK = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(https?_proxy|no_proxy|npm_config_registry|node_extra_ca_certs|hf_endpoint)$/i.test(name),
  ),
);

test("the default model is fetched, finds paraphrases, and then needs no network", async () => {
  const files = Object.entries(SKILLS).map(([name, text]) => [
    `.agents/skills/${name}/SKILL.md`,
    skillText(name, text),
  ]);
  const box = sandbox(Object.fromEntries(files));
  const names = async (query) => (await box.json(["search", query])).map(({ name }) => name);
  for (const [query, name] of Object.entries(PARAPHRASES)) expect(await names(query)).not.toContain(name);

  const status = await box.json(["semantic", "enable"], { env: NETWORK });
  expect(status).toMatchObject({ enabled: true, model: "Xenova/all-MiniLM-L6-v2", embedded: status.total });
  for (const [query, name] of Object.entries(PARAPHRASES)) expect((await names(query))[0]).toBe(name);
  expect((await names("tide-tables"))[0]).toBe("tide-tables");
  for (const query of ["thanks, that is all", "who painted the Mona Lisa?"])
    expect(await names(query)).toEqual([]);

  // With telemetry on, ONNX Runtime leaves a device ID in the home.
  expect(
    readdirSync(box.home)
      .filter((name) => name !== ".npm")
      .sort(),
  ).toEqual([".agents", "ai-agent-library"]);
  const runtime = readdirSync(join(box.library, ".semantic", "runtime"), { recursive: true });
  expect(runtime.filter((path) => /providers_(cuda|tensorrt)/.test(path))).toEqual([]);

  writeFileSync(join(status.folder, "onnx", "model_quantized.onnx"), "damaged");
  const { status: exitCode, stdout, stderr } = await box.run(["search", "pottery kiln"]);
  expect([exitCode, stdout, stderr]).toEqual([
    0,
    expect.stringContaining("kiln-log"),
    expect.stringContaining("words alone"),
  ]);
});
