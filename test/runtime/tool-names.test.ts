import { expect, test } from "vitest";
import { decide } from "./support.js";

test.each([
  ["Read", ["read", "READ", "functions.Read"], ["Reader", "Grep", "mcp__fs__Read"]],
  ["Edit", ["edit"], ["Write"]],
  ["*", ["Read", "mcp__a__b"], []],
  ["mcp__git", ["mcp__git__log"], ["mcp__github__push", "mcp__git__hub__push", "mcp__git___push"]],
  ["mcp__git__*", ["mcp__git__log"], ["mcp__github__push", "mcp__git__hub__push", "mcp__git"]],
  ["mcp__git__log", ["mcp__git__log"], ["mcp__git__log_all", "mcp__git__log__x", "mcp__git__push"]],
  ["mcp__git__hub__push", ["mcp__git__hub__push"], []],
  ["mcp__my_git__get_*", ["mcp__my_git__get_log"], ["mcp__my_git__push"]],
  ["stitch*:*", ["stitch-ui:draw"], ["Stitch:draw", "stitch"]],
  [undefined, [], ["Read", "Skill"]],
])("%s names %j", (grants, named, others) => {
  for (const tool of named) expect(decide(grants, tool, {}).code, tool).toBe("GRANTED");
  for (const tool of others) expect(decide(grants, tool, {}).code, tool).toBe("NOT_GRANTED");
});

test.each([
  ["WebFetch(domain:docs.example)", { url: "https://DOCS.example:8443/a" }, true],
  ["WebFetch(domain:docs.example)", { url: "https://docs.example.evil.example/" }, false],
  ["WebFetch(domain:docs.example)", { url: "https://docs.example@evil.example/" }, false],
  ["WebFetch(domain:docs.example)", { url: "https://docs.example\\@evil.example/" }, false],
  ["WebFetch(domain:docs.example)", { url: "file://docs.example/a" }, false],
  ["WebFetch(domain:*.docs.example)", { url: "https://api.docs.example" }, true],
  ["WebFetch(domain:*.docs.example)", { url: "https://evil.example/.docs.example" }, false],
  ["WebFetch(https://docs.example/v1/*)", { url: "https://docs.example/v1/%2e%2e/admin" }, false],
  ["WebFetch(https://*.docs.example/*)", { url: "https://api.docs.example/a?b" }, true],
  ["WebFetch(https://*.docs.example/*)", { url: "https://evil.example/.docs.example/" }, false],
  ["WebFetch(https://docs.example)", { url: "https://docs.example" }, true],
  ["WebFetch(https://docs.example)", { url: "https://docs.example/a" }, false],
  ["WebFetch(https://*)", { url: "https://docs.example/a" }, true],
  ["WebFetch(domain:docs.example)", { url: "https://docs.example./a" }, true],
  ["WebFetch(domain:bücher.example)", { url: "https://bücher.example/" }, true],
  ["Agent(reviewer)", { subagent_type: "reviewer" }, true],
  ["Agent(reviewer)", { subagent_type: "admin", name: "reviewer" }, false],
  ["Skill(lint-*)", { skill_name: "lint-css" }, true],
  ['query(*"table":"logs"*)', { table: "logs" }, true],
  ['query(*"table":"logs"*)', { table: "users", note: '"table":"logs"' }, false],
])("%s and %j", (grant, input, expected) => {
  expect(decide(grant, grant.split("(")[0], input).allowed).toBe(expected);
});

test("disallowed-tools covers a whole MCP server", () => {
  expect(decide("*", "mcp__git__hub__push", {}, { disallowed: "mcp__git" }).code).toBe("DISALLOWED");
});
