import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fileFingerprint, fingerprint } from "../../src/disk/fingerprint.js";
import { readHistory } from "../../src/disk/history.js";
import { transact } from "../../src/disk/transaction.js";
import { planUndo } from "../../src/disk/undo.js";
import { snapshot } from "../support/faults.js";
import { runNode } from "../support/sandbox.js";
import { APPLY_PLAN, workbench } from "./workbench.js";

const failsWith = (code) => expect.objectContaining({ code });
const undo = ({ ledger }, options = {}) => transact(ledger, () => planUndo(ledger, options));

describe("transact", () => {
  it("applies every kind of step, keeping modes and links", () => {
    const bench = workbench();
    bench.apply();
    const after = snapshot(bench.root);
    expect(after).toMatchObject({
      "config.json": "-> dotfiles/config.json",
      "dotfiles/config.json": "640 new config",
      "store/linked": "-> <root>/source",
      "store/replaced/run.sh": "755 echo",
      "store/replaced/README.md": "-> SKILL.md",
      "vault/moved/SKILL.md": expect.stringContaining("moved skill"),
      "empty/": expect.any(String),
    });
    expect(Object.keys(after).filter((path) => /lonely|store\/moved|\.capfind/.test(path))).toEqual([]);
  });

  it("writes nothing in a dry run, not even its ledger", () => {
    const bench = workbench();
    const before = snapshot(bench.root, /^$/);
    expect(bench.apply(undefined, { dryRun: true }).receipt).toBeUndefined();
    expect(snapshot(bench.root, /^$/)).toEqual(before);
  });

  it("records nothing when the disk is already as planned", () => {
    const { apply, at, ledger } = workbench();
    apply([
      { kind: "write", path: at("config.json"), content: "old config" },
      { kind: "remove", path: at("missing") },
    ]);
    expect([...readHistory(ledger)]).toEqual([]);
  });

  it.each([
    [
      "a changed file",
      (at) => ({ kind: "write", path: at("config.json"), content: "", expect: fileFingerprint("x") }),
    ],
    ["an occupied link path", (at) => ({ kind: "link", path: at("store/moved"), target: at("source") })],
    ["an occupied destination", (at) => ({ kind: "move", path: at("store/moved"), from: at("source") })],
    ["a missing origin", (at) => ({ kind: "move", path: at("free"), from: at("missing") })],
    [
      "a copy unlike the reviewed one",
      (at) => ({ kind: "copy", path: at("free"), from: at("source"), verify: "folder:0" }),
    ],
    ["a folder where a file belongs", (at) => ({ kind: "write", path: at("source"), content: "" })],
    ["a file where a folder belongs", (at) => ({ kind: "write", path: at("config.json/a"), content: "" })],
    ["two steps on one path", (at) => ({ kind: "write", path: at("a/first"), content: "2" })],
    ["one step inside another", (at) => ({ kind: "link", path: at("a"), target: at("source") })],
  ])("refuses %s and changes nothing", (_, makeStep) => {
    const { apply, at, root } = workbench();
    const before = snapshot(root);
    const steps = [{ kind: "write", path: at("a/first"), content: "1" }, makeStep(at)];
    expect(() => apply(steps)).toThrow(failsWith("CONFLICT"));
    expect(snapshot(root)).toEqual(before);
  });

  it("sees that two paths are one through a linked parent", () => {
    const { apply, at } = workbench();
    symlinkSync(at("store"), at("alias"), "junction");
    const steps = [
      { kind: "move", from: at("store/moved"), path: at("vault/moved") },
      { kind: "remove", path: at("alias/moved") },
    ];
    expect(() => apply(steps)).toThrow(/both touch/);
  });

  it("keeps an edit made while it runs, and rolls the rest back", () => {
    const { apply, at, root } = workbench();
    const before = snapshot(root);
    const onProgress = (done, total) => {
      if (done === total / 2) writeFileSync(at("store/replaced/SKILL.md"), "mine");
    };
    expect(() => apply(undefined, { onProgress })).toThrow(failsWith("CONFLICT"));
    expect(snapshot(root)).toEqual({ ...before, "store/replaced/SKILL.md": expect.stringContaining("mine") });
  });

  it("creates the target of a dangling link rather than replacing the link", () => {
    const { apply, at, root } = workbench();
    symlinkSync("later/config.toml", at("config.toml"));
    apply([{ kind: "write", path: at("config.toml"), content: "x", mode: 0o600 }]);
    expect(snapshot(root)).toMatchObject({
      "config.toml": "-> later/config.toml",
      "later/config.toml": "600 x",
    });
  });

  it("copies only the listed entries", () => {
    const { apply, at } = workbench();
    apply([{ kind: "copy", from: at("store"), path: at("part"), only: ["moved/SKILL.md"] }]);
    expect(Object.keys(snapshot(at("part")))).toEqual(["moved/", "moved/SKILL.md"]);
  });

  it("copies, removes and restores a read-only folder", () => {
    const bench = workbench();
    mkdirSync(bench.at("source/sealed"), { mode: 0o555 });
    bench.apply([{ kind: "copy", from: bench.at("source"), path: bench.at("copy") }]);
    bench.apply([{ kind: "remove", path: bench.at("copy") }]);
    undo(bench);
    expect(snapshot(bench.at("copy"))).toEqual(snapshot(bench.at("source")));
  });

  it.skipIf(process.getuid?.() === 0)("respects a read-only file", () => {
    const { apply, at } = workbench();
    chmodSync(at("dotfiles/config.json"), 0o444);
    expect(() => apply()).toThrow(failsWith("PERMISSION_DENIED"));
  });

  it("keeps the caller's data in the receipt", () => {
    const { ledger, plan } = workbench();
    transact(ledger, () => ({ ...plan, data: { count: 3 } }));
    expect([...readHistory(ledger)]).toMatchObject([{ id: 1, data: { count: 3 } }]);
  });
});

describe("the lock", () => {
  it("lets 20 processes update one file at once without losing an entry", async () => {
    const { ledger, at } = workbench();
    writeFileSync(at("list.json"), "[]");
    const names = Array.from({ length: 20 }, (_, index) => `writer-${index}`);
    const runs = names.map((name) => runNode([APPLY_PLAN, ledger.folder, "append", at("list.json"), name]));
    expect((await Promise.all(runs)).map(({ stderr }) => stderr).join("")).toBe("");
    expect(JSON.parse(readFileSync(at("list.json"), "utf8")).sort()).toEqual(names.sort());
  });

  it("holds while its holder lives, and not a moment longer", async () => {
    const { ledger, apply } = workbench();
    const holder = spawn(process.execPath, [APPLY_PLAN, ledger.folder, "hang"]);
    await once(holder.stdout, "data");
    try {
      expect(() => apply(undefined, { waitMs: 50 })).toThrow(failsWith("BUSY"));
    } finally {
      holder.kill("SIGKILL");
    }
    await once(holder, "close");
    expect(apply(undefined, { waitMs: 0 }).receipt.state).toBe("applied");
  });
});

describe("undo", () => {
  it("restores any sequence of changes exactly, latest first", () => {
    const path = fc.constantFrom("config.json", "store/moved", "store/replaced", "new/a", "new/b/c");
    const kind = fc.constantFrom("write", "link", "copy", "move", "remove");
    const property = fc.property(fc.array(fc.tuple(kind, path, path), { maxLength: 5 }), (changes) => {
      const bench = workbench();
      const states = [];
      for (const [kind, to, from] of changes) {
        const before = snapshot(bench.root);
        if (tryToApply(bench, kind, bench.at(to), bench.at(from))) states.push(before);
      }
      for (const state of states.reverse()) {
        undo(bench);
        expect(snapshot(bench.root)).toEqual(state);
      }
      expect(() => undo(bench)).toThrow(failsWith("NOT_FOUND"));
    });
    fc.assert(property, { numRuns: 30 });
  });

  it("can itself be undone", () => {
    const bench = workbench();
    bench.apply();
    const applied = snapshot(bench.root);
    const { receipt } = undo(bench);
    expect(() => undo(bench, { id: 1 })).toThrow(/already been undone/);
    undo(bench, { id: receipt.id });
    expect(snapshot(bench.root)).toEqual(applied);
    expect(undo(bench).receipt.undoes).toBe(1);
  });

  it("refuses after an edit unless forced, and even then keeps the edit", () => {
    const bench = workbench();
    bench.apply();
    writeFileSync(bench.at("store/replaced/notes.md"), "mine");
    expect(() => undo(bench)).toThrow(/store.replaced has changed since/);
    const { receipt } = undo(bench, { force: true });
    expect(existsSync(bench.at("store/replaced/notes.md"))).toBe(false);
    undo(bench, { id: receipt.id });
    expect(readFileSync(bench.at("store/replaced/notes.md"), "utf8")).toBe("mine");
  });

  it("does not take a folder from under a link that was made later", () => {
    const bench = workbench();
    bench.apply();
    bench.apply([{ kind: "link", path: bench.at("later"), target: bench.at("vault/moved") }]);
    expect(() => undo(bench, { id: 1, force: true })).toThrow(/leads nowhere/);
    for (const id of [2, 1]) undo(bench, { id });
  });

  it("does not put back a link whose folder was moved later", () => {
    const bench = workbench();
    bench.apply();
    bench.apply([{ kind: "remove", path: bench.at("store/linked") }]);
    bench.apply([{ kind: "move", from: bench.at("source"), path: bench.at("vault/source") }]);
    expect(() => undo(bench, { id: 2 })).toThrow(/leads nowhere/);
    for (const id of [3, 2]) undo(bench, { id });
  });

  it("names the later change that is in the way", () => {
    const bench = workbench();
    for (const content of ["1", "2"]) bench.apply([{ kind: "write", path: bench.at("lock.json"), content }]);
    expect(() => undo(bench, { id: 1 })).toThrow(
      expect.objectContaining({ hint: expect.stringContaining("change 2") }),
    );
  });
});

function tryToApply({ apply, at }, kind, path, from) {
  const steps = {
    write: { content: `from ${from}` },
    link: { target: at("source"), expect: fingerprint(path) },
    copy: { from: at("source"), expect: fingerprint(path) },
    move: { from },
    remove: {},
  };
  try {
    return apply([{ kind, path, ...steps[kind] }]).receipt !== undefined;
  } catch (error) {
    if (error.code === "CONFLICT") return false;
    throw error;
  }
}
