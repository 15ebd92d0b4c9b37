import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseSkill, readSkill } from "../../src/skill/parse.js";
import { CASES } from "../support/sandbox.js";

const read = (content) => parseSkill(content, join("skills", "folder", "SKILL.md"));
const codes = (skill) => skill.diagnostics.map(({ code }) => code);
const CLEAN = "---\nname: tea\ndescription: Brews thé.\n---\nSteep it.\n";

describe("files as people save and type them", () => {
  test.each([
    ["a byte-order mark", `\ufeff${CLEAN}`, []],
    ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), []],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n"), []],
    ["CR", CLEAN.replaceAll("\n", "\r"), []],
    ["a comment", CLEAN.replace("tea\n", "tea # short\n# and more\n"), []],
    ["a no-break space", CLEAN.replace(": Brews thé.", ':\u00a0"Brews thé."'), []],
    ["a capital key beside the proper one", CLEAN.replace("name", "Name: Other\nname"), []],
    ["a literal block", CLEAN.replace("Brews ", "|\n  Brews\n  "), []],
    ["a closing line of dots", CLEAN.replace("---\nSteep", "...\nSteep"), []],
    ["an indented closing line", CLEAN.replace("---\nSteep", " ---\nSteep"), []],
    ["trailing spaces", CLEAN.replaceAll("\n", "  \n"), ["FRONTMATTER_REPAIRED"]],
    ["blank lines above", `\n\n${CLEAN}`, ["FRONTMATTER_REPAIRED"]],
    ["a title above", `<!-- MIT -->\n# Tea\n\n${CLEAN}`, ["FRONTMATTER_REPAIRED"]],
    ["every line indented", CLEAN.replace(/^/gm, "    "), ["FRONTMATTER_REPAIRED"]],
    ["no opening line", CLEAN.slice(4), ["FRONTMATTER_REPAIRED"]],
    ["a zero-width space above", `\u200b${CLEAN}`, ["FRONTMATTER_REPAIRED"]],
    ["hyphens turned into dashes", CLEAN.replaceAll("---", "—"), ["FRONTMATTER_REPAIRED"]],
    ["a mistyped key below the name", CLEAN.replace("tea\n", "tea\nversion:1.0\n"), ["FRONTMATTER_REPAIRED"]],
    ["no closing line", CLEAN.replace("---\nSteep", "\nSteep"), ["UNCLOSED_FRONTMATTER"]],
    ["a capital key", CLEAN.replace("name", "Name"), ["FRONTMATTER_REPAIRED"]],
    ["no space after the colon", CLEAN.replace("name: ", "name:"), ["FRONTMATTER_REPAIRED"]],
    ["a full-width colon", CLEAN.replace("name: ", "name："), ["FRONTMATTER_REPAIRED"]],
    ["an indented key", CLEAN.replace("description", " description"), ["FRONTMATTER_REPAIRED"]],
    ["a tab as indentation", CLEAN.replace("Brews", ">\n\tBrews"), ["INVALID_YAML"]],
    ["a line wrapped without indentation", CLEAN.replace("Brews ", "Brews\n"), ["INVALID_YAML"]],
    ["another key broken", CLEAN.replace("name", "tags: [a, b\nname"), ["INVALID_YAML"]],
    ["a stray line", CLEAN.replace("name", "oops\nname"), ["STRAY_LINE"]],
    ["a repeated key", CLEAN.replace("tea\n", "tea\nname: other\n"), ["DUPLICATE_KEY"]],
    ["an alias", CLEAN.replace("description: Brews thé.", "x: &d Brews thé.\ndescription: *d"), []],
  ])("%s", (_, content, expected) => {
    const skill = read(content);
    expect([skill.name, skill.description, skill.body.trim()]).toEqual(["tea", "Brews thé.", "Steep it."]);
    expect(codes(skill)).toEqual(expected);
  });

  test.each([
    ["2048", "2048", "NOT_A_STRING"],
    ["#1 tea brewer", "#1 tea brewer", "TEXT_CUT_BY_COMMENT"],
    ['"green" or "black"', '"green" or "black"', "INVALID_YAML"],
    ["{draft}", "{draft}", "NOT_A_STRING"],
    ["\n  - Brews tea.\n  - Pours it.", "Brews tea. Pours it.", "NOT_A_STRING"],
    ["\n  Use when: thirsty", "Use when: thirsty", "NOT_A_STRING"],
    ["[beta] Brews tea", "[beta] Brews tea", "INVALID_YAML"],
    ['"Brews "real" tea"', 'Brews "real" tea', "INVALID_YAML"],
    ["*Really* brews", "*Really* brews", "INVALID_YAML"],
    ["Fixes issue #12 for good", "Fixes issue #12 for good", "TEXT_CUT_BY_COMMENT"],
  ])("the description %j", (typed, meant, code) => {
    const skill = read(`---\nname: tea\ndescription: ${typed}\n---\n`);
    expect([skill.description, codes(skill)]).toEqual([meant, [code]]);
  });
});

test.each([
  ["colon-in-description/tide-tables", "Reads tide tables. Use when: planning a harbour departure.", [3]],
  ["utf8-bom/bread-timer", "Plans proofing times for bread dough.", []],
  ["folded-description/seed-catalog", "Sorts seed packets by sowing month and flags expired ones.", []],
])("case %s", (folder, description, lines) => {
  const skill = readSkill(join(CASES, folder, "SKILL.md"));
  expect([skill.name, skill.description]).toEqual([folder.split("/")[1], description]);
  expect(skill.diagnostics.map(({ line }) => line)).toEqual(lines);
});

test("a file without frontmatter is named after its folder, and a rule in it is no header", () => {
  const skill = read("# Notes\n\n---\n\nMore.\n\n---\n");
  expect([skill.name, skill.frontmatter, codes(skill)]).toEqual(["folder", undefined, ["NO_FRONTMATTER"]]);
  expect(parseSkill("Text", join("skills", "flat.md")).name).toBe("flat");
});

test("dashes inside a block and a nested name do not confuse it", () => {
  const skill = read(
    "---\nmetadata:\n  name: inner\ndescription: |\n  One\n  ---\n  two\nname: outer\n---\nBody",
  );
  expect(skill).toMatchObject({ name: "outer", description: "One --- two", body: "Body", bodyLine: 10 });
  expect(skill.keyLines.get("name")).toBe(8);
});

test("lists and versions keep their spelling", () => {
  const header =
    "version: 1.10\ntags: a, b; c\nagents:\n- codex\nrequires: [git, 7]\nmetadata: { mcp-server: kiln }";
  expect(read(`---\n${header}\n---\n`)).toMatchObject({
    version: "1.10",
    tags: ["a", "b", "c"],
    compatibleAgents: ["codex"],
    requirements: ["git", "7"],
    mcpServers: ["kiln"],
  });
});

test("text in another encoding is reported", () => {
  expect(codes(read(Buffer.from(CLEAN, "latin1")))).toEqual(["INVALID_ENCODING"]);
});

test.each([
  ["self-reference", "&a [*a]"],
  ["deep nesting", "[".repeat(20_000) + "]".repeat(20_000)],
  ["great length", "word ".repeat(200_000)],
])("a value with %s costs no other key", (_, value) => {
  const skill = read(CLEAN.replace("name", `odd: ${value}\nname`));
  expect([skill.name, skill.diagnostics.length]).toEqual(["tea", 1]);
  expect(JSON.parse(JSON.stringify(skill.frontmatter)).name).toBe("tea");
});

test("valid YAML reads as the YAML library reads it", () => {
  const piece = fc.constantFrom(
    "a",
    "é",
    "True",
    "null",
    " ",
    ":",
    "#",
    "'",
    '"',
    "\\",
    "\n",
    "-",
    "1",
    "[",
    "*",
    "&",
  );
  const text = fc.string({ unit: piece });
  const value = fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text), fc.record({ name: text }));
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^k[a-z-]{0,6}$/), value, { minKeys: 1 }), (fields) => {
      const header = stringify(fields);
      expect(read(`---\n${header}---\n`).frontmatter).toEqual(parse(header));
    }),
    { numRuns: 500 },
  );
});

test("no text makes it throw or leaves a skill nameless", () => {
  const piece = fc.constantFrom(
    "---",
    "\n",
    "name:",
    "description: ",
    " ",
    "|",
    "[",
    '"',
    "x",
    "\t",
    "*a",
    "&a ",
    "!",
  );
  fc.assert(
    fc.property(
      fc.string({ unit: piece, maxLength: 40, size: "max" }),
      (text) => read(`---\n${text}`).name !== "",
    ),
    { numRuns: 500 },
  );
});

test("a nested version and a list with Chinese commas are read as typed", () => {
  const skill = read(CLEAN.replace("name", "tags: 绿茶，红茶、乌龙\nmetadata:\n  version: 1.10\nname"));
  expect([skill.version, skill.tags]).toEqual(["1.10", ["绿茶", "红茶", "乌龙"]]);
});
