import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { HISTORY_LENGTH, readHistory, receiptPath } from "../../src/disk/history.js";
import { writeState } from "../../src/disk/state-file.js";
import { transact } from "../../src/disk/transaction.js";
import { planUndo } from "../../src/disk/undo.js";
import { writeFiles } from "../support/sandbox.js";
import { workbench } from "./workbench.js";

function library() {
  const bench = workbench();
  const ledger = Object.assign(bench.ledger, { records: bench.root });
  const path = bench.at("lock.json");
  return {
    ...bench,
    path,
    store: (value) => bench.apply([writeState(path, { schema_version: 1, ...value })]),
    stored: () => JSON.parse(readFileSync(path, "utf8")),
    undo: (options) => transact(ledger, () => planUndo(ledger, options)),
  };
}

describe("undo in a file that changes share", () => {
  const [a, b] = ["claude", "codex"].map((agent) => ({ id: "pdf", agent, path: `/${agent}` }));

  it.each([
    ["list", { entries: [a] }, { entries: [a, b] }, { entries: [b] }],
    ["map", { skills: { a } }, { skills: { a, b } }, { skills: { b } }],
    ["set of values", { a: true }, { a: true, b: false }, { b: false }],
  ])("takes only its own entry out of a %s, and can put it back", (_, first, both, second) => {
    const { store, stored, undo } = library();
    store(first);
    store(both);
    const { receipt } = undo({ id: 1 });
    expect(stored()).toEqual({ schema_version: 1, ...second });
    store({ ...second, later: 1 });
    undo({ id: receipt.id });
    const redone = stored();
    redone.entries?.reverse();
    expect(redone).toEqual({ schema_version: 1, ...both, later: 1 });
  });

  it("never overrides a later change to the same entry, even when forced", () => {
    const { store, stored, undo } = library();
    for (const trust of ["unscanned", "approved", "blocked"]) store({ sources: [{ id: "team", trust }] });
    expect(() => undo({ id: 2, force: true })).toThrow(
      expect.objectContaining({ code: "CONFLICT", hint: expect.stringContaining("change 3") }),
    );
    expect(stored().sources).toEqual([{ id: "team", trust: "blocked" }]);
  });

  it("overrides an edit of its entry only when forced, and leaves the others", () => {
    const { store, stored, undo, path } = library();
    store({ skills: { a } });
    store({ skills: { a, b } });
    writeFileSync(path, JSON.stringify({ schema_version: 1, skills: { a: "edited", b } }));
    expect(() => undo({ id: 1 })).toThrow(
      expect.objectContaining({ hint: expect.stringContaining("--force") }),
    );
    undo({ id: 1, force: true });
    expect(stored().skills).toEqual({ b });
  });
});

describe("a long history", () => {
  /** Stands for a burst of small changes, without their cost. */
  function fillUp({ ledger, root }) {
    const [latest] = readHistory(ledger);
    for (let id = latest.id + 1; id <= HISTORY_LENGTH; id++) {
      writeFiles(root, { [`_changes/history/${id}/receipt.json`]: { ...latest, id, changes: [] } });
    }
  }

  it("forgets old bookkeeping, but never the only copy of what was removed or overwritten", () => {
    const bench = library();
    const { apply, at, store, undo, ledger } = bench;
    writeFileSync(at("notes.md"), "mine");
    store({ count: 0 });
    apply([{ kind: "remove", path: at("lonely/removed") }]);
    apply([{ kind: "write", path: at("notes.md"), content: "theirs" }]);
    store({ count: 1 });
    fillUp(bench);
    for (let count = 2; count < 7; count++) store({ count });

    const ids = [...readHistory(ledger)].map(({ id }) => id);
    expect(ids.slice(HISTORY_LENGTH)).toEqual([3, 2]);
    for (const id of [3, 2]) undo({ id });
    expect(readFileSync(at("notes.md"), "utf8")).toBe("mine");
    expect(readFileSync(at("lonely/removed/SKILL.md"), "utf8")).toBe("removed skill");
  });

  it("keeps a change whose receipt is damaged, and goes on", () => {
    const bench = library();
    bench.store({ count: 0 });
    fillUp(bench);
    writeFileSync(receiptPath(bench.ledger, 1), "{");
    for (const count of [1, 2]) bench.store({ count });
    expect(existsSync(receiptPath(bench.ledger, 1))).toBe(true);
  });
});
