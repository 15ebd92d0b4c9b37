import fc from "fast-check";
import { expect, test } from "vitest";
import { createContext } from "../../src/context.js";
import { readConfig } from "../../src/runtime/acl/config.js";
import { parseAcl } from "../../src/runtime/acl/parse.js";

const context = createContext({ env: { HOME: "/no-such-root", TEAM: "/team" } });
const firstValue = (text) => parseAcl(text, "agent.acl").items[0].value;

test("reads the folder lists, past everything else", () => {
  const config = readConfig(
    `# comment\r\nskill_dirs = "replaced"\r
    providers "a" 'b' { api_key = env("KEY") models "m" { limit: -1.5e3 on = true skill_dirs = "nested" } }
    queue = { lanes = [1, null, false,], name = concat("a", "#b") } // comment
    skills = [
      env("TEAM"), "./skills",
    ]
    agent_dirs: './agents'`,
    context,
  );
  expect(config).toEqual({ skillDirs: ["/team", "./skills"], agentDirs: ["./agents"], diagnostics: [] });
});

test("reports an entry that gives no path, and a misspelled key", () => {
  const config = readConfig('skill_dirs = [env("UNSET"), other("x"), 3, "a"]\nskillDirs = "b"', context);
  expect(config.skillDirs).toEqual(["a"]);
  expect(config.diagnostics).toMatchObject([
    { code: "UNKNOWN_SETTING", line: 2 },
    { code: "PATH_DROPPED", line: 1 },
  ]);
});

test("decodes escapes by the kind of quote", () => {
  expect(firstValue(String.raw`a = "\t\"\\\q"`)).toBe('\t"\\\\q');
  expect(firstValue(String.raw`a = 'C:\new\'s'`)).toBe("C:\\new's");
});

test.each(
  [
    ['api_key = "hunter2', "1:11: this string is not closed"],
    ["\napi_key = hunter2", "2:11: expected a value"],
    ['a += "hunter2"', "1:3: this character"],
    ["a = “hunter2”", "1:5: strings take straight quotes"],
    ['a = ["hunter2"', "1:15: a closing ] is missing"],
    ['a "hunter2"', "1:12: expected = or {"],
    ['{"a": "hunter2"}', "JSON"],
    [`a = ${"[".repeat(100_000)}`, "nested over 64 deep"],
    [`a = [${"1,".repeat(10_001)}]`, "over 10,000"],
    [`a = "${"x".repeat(300_000)}"`, "256 KiB"],
    [`a = "${"x".repeat(2_000_000)}"`, "1 MiB"],
  ].map(([text, problem]) => ({ text, problem })),
)("says $problem, and never shows a value", ({ text, problem }) => {
  expect(() => parseAcl(text, "agent.acl")).toThrow(problem);
  expect(() => parseAcl(text, "agent.acl")).not.toThrow("hunter2");
});

test.each(["agent.json", "agent.hcl"])("refuses the file %s", (path) => {
  expect(() => readConfig(path, context)).toThrow(expect.objectContaining({ code: "INVALID_ACL" }));
});

test("nested lists of strings and numbers read back the same", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.array(tie("value"), { maxLength: 3 })),
  }));
  fc.assert(
    fc.property(value, (each) => void expect(firstValue(`a = ${JSON.stringify(each)}`)).toEqual(each)),
  );
});
