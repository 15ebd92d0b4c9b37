import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempFolder } from "../support/sandbox.js";
import { decide } from "./support.js";

const RUNS = Number(process.env.FC_RUNS ?? 3000);
const isAllowed = (command) => decide("bash(pnpm test*)", "bash", { command }).allowed;

const granted = fc.constantFrom(
  "pnpm test",
  "pnpm test:unit a/b.ts",
  "pnpm test -t 'a; b'",
  "pnpm test 2>&1",
);
const ungranted = fc.constantFrom("pnpm publish", "rm x", "./pnpm test", "A=b pnpm test", "pn\\pm add x");
const separator = fc.constantFrom(" && ", "||", "; ", " | ", " |& ", " & ", "\n", " # note\n", " &&\n");

const COMPOSITIONS = [
  (a, b) => `${a} $(${b})`,
  (a, b) => `${a} "x$(${b})"`,
  (a, b) => `${a} \`${b}\``,
  (a, b) => `${a} <(${b})`,
  (a, b) => `${a} > >(${b})`,
  (a, b) => `${a} $\{X:-$(${b})}`,
  (a, b) => `${a} {x,$(${b})}`,
  (a, b) => `${a} [$(${b})]`,
  (a, b) => `${a} $((1 + $(${b})))`,
  (a, b) => `${a} < "$(${b})"`,
  (a, b) => `${a} <<EOF\n$(${b})\nEOF`,
  (a, b) => `${a} &>/dev/null ${b}`,
  (a, b) => `X=$(${b}) ${a}`,
  (a, b) => `(${b}); ${a}`,
  (a, b) => `{ ${a}; ${b}; }`,
  (a, b) => `if ${a}; then ${b}; fi`,
  (a, b) => `pnpm() { ${b}; }; ${a}`,
];

const { tainted } = fc.letrec((tie) => ({
  tainted: fc.oneof(
    { maxDepth: 4 },
    ungranted,
    fc.tuple(granted, separator, tie("tainted")).map((parts) => parts.join("")),
    fc.tuple(tie("tainted"), separator, granted).map((parts) => parts.join("")),
    fc.tuple(fc.constantFrom(...COMPOSITIONS), granted, tie("tainted")).map(([join, a, b]) => join(a, b)),
  ),
}));

test("no composition of a granted and an ungranted command is allowed", () => {
  fc.assert(
    fc.property(tainted, (line) => !isAllowed(line)),
    { numRuns: RUNS },
  );
});

test("every chain of granted commands is allowed", () => {
  const chain = fc
    .tuple(granted, fc.array(fc.tuple(separator, granted)))
    .map((parts) => parts.flat(2).join(""));
  fc.assert(fc.property(chain, isAllowed));
});

// No slash and no dot, so with an empty PATH a line can reach only two functions and its own temporary folder.
const FRAGMENTS = [
  ...[" ", " ", "\t", "\n", "\\\n", " pnpm test", "pnpm", "test", "bad", "bad", " bad ", "X", "1", "2"],
  ...["'", "'", '"', '"', "\\", "\\", "`", "$", "$(", "${", "(", ")", "{", "}", "[", "]", "$X"],
  ...[";", "&", "&&", "|", "#", " #", "<", ">", ">&", "<&", "-", "=", ",", "!", "*", "?", "@", "\u00a0"],
];
const PRELUDE = `bad() { echo BAD >&9; }
pnpm() { case "$1" in test*) echo GOOD >&9;; *) bad;; esac; }
exec 9>&1`;

test.each(["/bin/bash", "/bin/dash"].filter(existsSync))(
  "%s runs nothing else for an allowed line",
  (shell) => {
    const soup = fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 2, maxLength: 9 });
    const lines = fc.sample(soup, RUNS).map((parts) => `pnpm test${parts.join("")}`);
    const allowed = [...new Set(lines.filter(isAllowed))];
    const folder = tempFolder();
    const quoted = (line) => `'${line.replaceAll("'", "'\\''")}'`;
    const script = allowed.map((line) => `(eval ${quoted(line)}; wait) </dev/null 2>&1; echo END >&9`);
    const { stdout } = spawnSync(shell, [], {
      input: [PRELUDE, ...script, ""].join("\n"),
      cwd: folder,
      env: { PATH: folder },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    const outputs = stdout.split("END\n").slice(0, -1);
    expect(outputs).toHaveLength(allowed.length);
    expect(outputs.filter((output) => output.includes("GOOD")).length).toBeGreaterThan(RUNS / 30);
    expect(allowed.filter((_, index) => /BAD|not found/.test(outputs[index]))).toEqual([]);
    expect(readdirSync(folder)).toEqual([]);
  },
);
