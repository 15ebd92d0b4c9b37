import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { publishedSchemas, toolInputSchema } from "../../src/acore/protocol/json-schema.js";
import { OPERATION_NAMES } from "../../src/acore/protocol/operations.js";
import { ERROR_CODES } from "../../src/acore/protocol/scalars.js";
import { REPOSITORY, sandbox } from "../support/sandbox.js";
import { ACORE_SEMANTIC, expectValid, shop } from "./support.js";

const reference = (name) =>
  readFileSync(join(REPOSITORY, "skills", "acore-semantic", "references", name), "utf8");
const EXCHANGE = /`(\w+)`\n\n```json\n([^`]*)```\n\n```json\n([^`]*)```/g;

/** The rows of a page's tables, each cell as the code words in it. */
function rowsOf(text) {
  const rows = text.split("\n").filter((line) => /^\| `(?!kind`)[a-z_.]+` \|/.test(line));
  return rows.map((row) =>
    row
      .split("|")
      .slice(1)
      .map((cell) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, word]) => word)),
  );
}

function fieldsOf({ properties, required = [] }, ...ignored) {
  return Object.keys(properties)
    .filter((name) => !ignored.includes(name))
    .map((name) => (required.includes(name) ? name : `${name}?`));
}

/** Notes the value behind each `<placeholder>` of an expected answer. */
function learn(expected, actual, values) {
  if (/^<\w+>$/.test(expected)) values[expected] ??= actual;
  else if (typeof expected === "object")
    for (const key in expected) learn(expected[key], actual?.[key], values);
}

describe("the published schemas", () => {
  it("are those of the source; if not, run scripts/write-acore-schemas.ts", () => {
    const folder = join(REPOSITORY, "schemas");
    const files = readdirSync(folder).map((name) => [
      name,
      JSON.parse(readFileSync(join(folder, name), "utf8")),
    ]);
    expect(Object.fromEntries(files)).toEqual(publishedSchemas());
  });
});

describe("the skill", () => {
  const [operations, edits] = reference("operations.md").split("## Edits").map(rowsOf);

  it("lists every operation with the fields of its schema", () => {
    const schemas = OPERATION_NAMES.map((name) => [name, toolInputSchema(name)]);
    expect(operations.map((row) => row.slice(0, 3))).toEqual(
      schemas.map(([name, schema]) => [
        [name],
        fieldsOf(schema, "params", "limits"),
        fieldsOf(schema.properties.params),
      ]),
    );
  });

  it("lists every edit with the fields of its schema", () => {
    const variants = toolInputSchema("edit.plan").properties.params.properties.operations.items.oneOf.flatMap(
      (variant) => variant.oneOf ?? variant,
    );
    expect(edits.map((row) => row.slice(0, 3))).toEqual(
      variants.map((variant) => [
        [variant.properties.kind.const],
        variant.properties.op ? [variant.properties.op.const] : [],
        fieldsOf(variant, "kind", "op", "expected_node_version", "handle").filter(
          (name) => name !== "option?",
        ),
      ]),
    );
  });

  it("says what to do for every error code", () => {
    expect(rowsOf(reference("errors.md")).map(([[code]]) => code)).toEqual(ERROR_CODES);
  });

  const sections = reference("examples.md").split("\n## ").slice(1);

  it.each(sections.map((text) => [text.split("\n", 1)[0], text]))(
    "replays the example: %s",
    async (_title, text) => {
      const { root } = shop();
      const client = new Client({ name: "test", version: "1" });
      await client.connect(
        new StdioClientTransport({
          command: process.execPath,
          args: [ACORE_SEMANTIC, "mcp", "--root", root],
        }),
      );
      onTestFinished(() => client.close());
      const values = { "<root>": root };
      const fill = (json) =>
        JSON.parse(json, (_key, value) => (/^<\w+>$/.test(value) ? values[value] : value));
      const exchanges = [...text.matchAll(EXCHANGE)];
      expect(exchanges.length * 2).toBe(text.split("```json").length - 1);
      for (const [, name, request, answer] of exchanges) {
        const { structuredContent } = await client.callTool({ name, arguments: fill(request) });
        learn(JSON.parse(answer), structuredContent, values);
        expect(expectValid(structuredContent)).toMatchObject(fill(answer));
      }
    },
  );

  it("is found by what a user would ask", async () => {
    const [first] = await sandbox().json(["search", "edit an acore page"]);
    expect(first.name).toBe("acore-semantic");
  });
});
