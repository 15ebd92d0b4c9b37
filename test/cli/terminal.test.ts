import { expect, test } from "vitest";
import { Terminal } from "../../src/cli/terminal.js";

function tableOn(columns, rows) {
  let printed = "";
  const terminal = Object.defineProperties(new Terminal(1, { NO_COLOR: "1" }), {
    columns: { value: columns },
    write: { value: (text) => (printed += text) },
  });
  terminal.table(rows);
  return printed.trimEnd().split("\n");
}

test("the last column is cut to the terminal's width, in Chinese too", () => {
  const rows = [
    ["tea", "x".repeat(50)],
    ["茶", "茶".repeat(50)],
  ];
  expect(tableOn(40, rows)).toEqual([`tea  ${"x".repeat(34)}…`, `茶   ${"茶".repeat(17)}…`]);
});

test("one very long cell widens its column in a pipe, but not on a terminal", () => {
  const rows = [
    ["tea", "Brews."],
    ["t".repeat(70), "Long."],
  ];
  expect(tableOn(80, rows)[0]).toBe("tea  Brews.");
  expect(tableOn(Number.POSITIVE_INFINITY, rows)[0]).toBe(`${"tea".padEnd(72)}Brews.`);
});
