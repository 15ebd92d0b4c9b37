import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { linkFolder, sandbox, writeFiles } from "../support/sandbox.js";
import { decide } from "./support.js";

function setUp() {
  const { root, home, project } = sandbox({ "notes/a.md": "" });
  writeFiles(root, { "outside/deep/secret": "", "project/.env": "", "project/src/lib/deep/a.ts": "" });
  linkFolder(join(root, "outside", "deep"), join(project, "src", "out"));
  linkFolder(join(project, "src", "lib", "deep"), join(project, "src", "in"));
  linkFolder(join(root, "outside"), join(project, "linked"));
  linkFolder(project, join(root, "alias"));
  symlinkSync("../../outside/new", join(project, "src", "dangling"));
  symlinkSync("loop", join(project, "src", "loop"));
  symlinkSync("src/lib/deep/a.ts", join(project, "shortcut"));
  const can = (grants, tool, input, options = {}) =>
    decide(grants, tool, input, { workspace: project, home, ...options }).allowed;
  return { root, project, can };
}

test.each([
  "src/a.ts",
  "./src/.hidden/b",
  "src//lib/../new.ts",
  "src/in/a.ts",
  "src\\a.ts",
  "shortcut",
  "src/[id].ts",
])("Read(src/**) covers %j", (path) =>
  expect(setUp().can("Read(src/**)", "Read", { file_path: path })).toBe(true),
);

test.each([
  "src/../.env",
  "src\\..\\.env",
  "srcs/a",
  "other/src/a",
  "/src/a",
  "src/out/secret",
  "src/out/new/file",
  "src/out/../x",
  "src/in/../../.env",
  "src/missing/../out/secret",
  "src/dangling",
  "src/loop",
  "src/a\0",
  "",
  7,
])("neither Read(src/**) nor Write(src/**) covers %j", (path) => {
  const { can } = setUp();
  for (const tool of ["Read", "Write"]) expect(can(`${tool}(src/**)`, tool, { file_path: path })).toBe(false);
});

test.each([
  "../outside/x",
  "~/notes/a.md",
  "~bob/x",
  " /etc/hosts",
  "file:///etc/hosts",
  "linked/deep/secret",
])("Read(**) stays in the workspace for %j", (path) =>
  expect(setUp().can("Read(**)", "Read", path)).toBe(false),
);

test("a write may not replace a link that lies outside the grant", () => {
  expect(setUp().can("Write(src/**)", "Write", "shortcut")).toBe(false);
});

test("a granted folder that is itself a link takes no grant along", () => {
  expect(setUp().can("Read(linked/**)", "Read", "linked/deep/secret")).toBe(false);
});

test("a workspace may be reached through a link", () => {
  const { can, root } = setUp();
  const workspace = join(root, "alias");
  expect(can("Write(src/**)", "Write", join(workspace, "src", "new.ts"), { workspace })).toBe(true);
});

test.each([
  ["src/*", "src/a.ts", "src/lib/a.ts"],
  ["src/*/**", "src/lib/a.ts", "src/a.ts"],
  ["*.md", "a.md", "src/a.md"],
  ["./src/", "src/lib/a.ts", "a.ts"],
  ["**/*.{ts,tsx}", "src/a.tsx", "../a.ts"],
  ["app/*/(auth)/**", "app/en/(auth)/a", "app/en/auth/a"],
  ["package.json", "./package.json", "package.json/x"],
  ["~/notes/**", "~/notes/a.md", "~/notes/../.ssh/id"],
  ["../outside/**", "linked/deep/secret", ".env"],
  ["/ROOT/outside/**", "ROOT/outside/x", "outside/x"],
  ["ROOT/out*/**", "ROOT/outside/x", "ROOT/outside/../home/x"],
  ["!*.env", "!a.env", "a.ts"],
  ["[!a]*", "b", "a"],
])("Edit(%s) covers %s and not %s", (pattern, inside, outside) => {
  const { can, root } = setUp();
  const check = (path) => can(`Edit(${pattern.replace("ROOT", root)})`, "Edit", path.replace("ROOT", root));
  expect([check(inside), check(outside)]).toEqual([true, false]);
});

test("a pattern built to backtrack is answered or refused", () => {
  const { can } = setUp();
  expect(can(`Read(${"**/a/".repeat(50)}b)`, "Read", "a/".repeat(500))).toBe(false);
  expect(can(`Read(${"**/a/".repeat(50)}b)`, "Read", `${"a/".repeat(500)}b`)).toBe(true);
  expect(decide(`Read(${"*a".repeat(50)}b)`, "Read", "a".repeat(255)).code).toBe("UNPROVABLE");
});

test("every path in a call must be covered", () => {
  const { can } = setUp();
  expect(can("read(src/**)", "read", { files: ["src/a", { path: "src/b" }] })).toBe(true);
  expect(can("read(src/**)", "read", { files: ["src/a", { path: ".env" }] })).toBe(false);
  expect(can("read(src/**)", "read", { file_path: "src/a", path: ".env" })).toBe(false);
  expect(can("read(src/**)", "read", { where: ".env" })).toBe(false);
});

test.each([
  ["Grep(src/**)", "Grep", { pattern: "a", path: "src", glob: "*.{ts,js}" }, true],
  ["Grep(src/**)", "Grep", { pattern: "a" }, false],
  ["Grep(src/*)", "Grep", { pattern: "a", path: "src/lib" }, false],
  ["Grep(**/*.ts)", "Grep", { pattern: "a", path: "src/lib/deep/a.ts" }, true],
  ["Grep(**/lib/**)", "Grep", { pattern: "a", path: "src/lib" }, true],
  ["Grep(**/lib/**)", "Grep", { pattern: "a", path: "src" }, false],
  ["Glob(src/**)", "Glob", { pattern: "src/**/*.ts" }, true],
  ["Glob(src/**)", "Glob", { pattern: "../*", path: "src" }, false],
  ["Glob(src/**)", "Glob", { pattern: "/*", path: "src" }, false],
  ["Glob(src/**)", "Glob", { pattern: ".{.,}/*", path: "src" }, false],
  ["Glob(src/**)", "Glob", { pattern: "out/*", path: "src" }, false],
  ["grep(*)", "search", { mode: "grep", query: "a" }, true],
  ["grep(*)", "search", { mode: "glob", query: "a" }, false],
  ["search(grep * src/**)", "search", { mode: "grep", query: "a b", path: "src" }, true],
  ["search(grep * src/**)", "search", { mode: "grep", query: "a src/", path: "." }, false],
  ["search(grep *)", "search", { mode: "bm25", query: "grep a" }, false],
  ["Grep(src/*/**)", "Grep", { pattern: "a", path: "src" }, false],
  ["ls(src/**)", "ls", { path: "src" }, true],
  ["ls(src)", "ls", { path: "src" }, true],
  ["ls(src/**)", "ls", {}, false],
  ["Bash(cat src/*)", "Bash", "cat src/in/a.ts", true],
  ["Bash(cat src/*)", "Bash", "cat src/out/secret", false],
  ["Bash(cat src/*)", "Bash", "cat src/in/*.ts", true],
  ["Bash(cat src/*)", "Bash", "cat src/i*", true],
  ["Bash(cat src/*)", "Bash", "cat src/o*", false],
  ["Bash(cat src/*)", "Bash", "cat src/out/*", false],
  ["Bash(cat src/*)", "Bash", "cat src/*/secret", false],
  ["Bash(cat)", "Bash", "cat < src/out/secret", false],
])("%s and %s %j", (grants, tool, input, expected) => {
  expect(setUp().can(grants, tool, input)).toBe(expected);
});

test("disallowed-tools takes paths back", () => {
  const { can } = setUp();
  const options = { disallowed: "Read(src/lib/**)" };
  expect(can("Read", "Read", "src/a.ts", options)).toBe(true);
  expect(can("Read", "Read", "shortcut", options)).toBe(false);
});

test("no path through the link to the outside is ever granted", () => {
  const { can } = setUp();
  const detour = fc.array(fc.constantFrom(".", "", "lib/..", "missing/..", "../src", "in/../.."));
  fc.assert(
    fc.property(
      detour,
      (steps) => !can("Read(src/**)", "Read", ["src", ...steps, "out", "secret"].join("/")),
    ),
  );
});
