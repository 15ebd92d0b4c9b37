import fc from "fast-check";
import { expect, test } from "vitest";
import { parseGrants } from "../../src/skill/grants.js";

const read = (value) =>
  parseGrants(value).grants.map(({ tool, pattern }) => (pattern ? `${tool}<${pattern}>` : tool));

test.each([
  ["read(*), grep(*), bash(pnpm test*)", ["read", "grep", "bash<pnpm test*>"]],
  ["Bash(git:*) Bash(jq:*) Read", ["Bash<git:*>", "Bash<jq:*>", "Read"]],
  ["Read, Bash(git add *)", ["Read", "Bash<git add *>"]],
  [
    ["Read", "Bash(make lint:*)"],
    ["Read", "Bash<make lint:*>"],
  ],
  ["Read Write Edit", ["Read", "Write", "Edit"]],
  ["Read,Write,Bash(node:*),", ["Read", "Write", "Bash<node:*>"]],
  ["*", ["*"]],
  ["Bash(cut -d, -f1) Read(app/(auth)/**)", ["Bash<cut -d, -f1>", "Read<app/(auth)/**>"]],
  [
    ["Bash(cut -d", "-f1)", "Read"],
    ["Bash<cut -d, -f1>", "Read"],
  ],
  [
    ["stitch*:*", "Azure MCP/documentation", "Read Grep"],
    ["stitch*:*", "Azure MCP/documentation", "Read", "Grep"],
  ],
  ["mcp__gopls__* mcp__docs__resolve-id", ["mcp__gopls__*", "mcp__docs__resolve-id"]],
  ["Bash (git:*)", ["Bash<git:*>"]],
  ['["Read", "Bash( ls )"]', ["Read", "Bash<ls>"]],
  ["Read # never Bash, Write\nGrep\n", ["Read", "Grep"]],
  [undefined, []],
  [null, []],
  ["", []],
  [[], []],
])("reads %j", (value, expected) => {
  expect(read(value)).toEqual(expected);
  expect(parseGrants(value).problems).toEqual([]);
});

test.each([
  ["Read, Bash(git:* Write", ["Read"]],
  ["Bash()", []],
  ["Bash(git)x", []],
  ["Bash[git *]", []],
  ["git *, Read", ["git", "Read"]],
  ["!Bash", []],
  [true, []],
  [{ Bash: "git" }, []],
  [["Read", { Bash: "git" }], ["Read"]],
])("grants nothing for the unclear part of %j, and says so", (value, expected) => {
  expect(read(value)).toEqual(expected);
  expect(parseGrants(value).problems).not.toEqual([]);
});

test("every way of joining grants reads back the same", () => {
  const grant = fc.record({
    tool: fc.stringMatching(/^[A-Za-z][\w-]{0,8}$/),
    pattern: fc.option(fc.stringMatching(/^[a-z][a-z ,:*/#"]{0,12}[a-z*]$/), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(grant), fc.constantFrom(" ", ",", ", ", "\n", "list"), (grants, separator) => {
      const texts = grants.map(({ tool, pattern }) => (pattern ? `${tool}(${pattern})` : tool));
      const parsed = parseGrants(separator === "list" ? texts : texts.join(separator));
      expect(parsed.grants.map(({ tool, pattern }) => ({ tool, pattern }))).toEqual(grants);
    }),
  );
});
