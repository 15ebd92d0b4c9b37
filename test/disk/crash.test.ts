import fs, {
  chmodSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { fingerprint } from "../../src/disk/fingerprint.js";
import { backupPath, readHistory } from "../../src/disk/history.js";
import { recover, transact } from "../../src/disk/transaction.js";
import { planUndo } from "../../src/disk/undo.js";
import { expectAllOrNothing, faultEnv, snapshot, withFault } from "../support/faults.js";
import { writeFiles } from "../support/sandbox.js";
import { workbench } from "./workbench.js";

const OTHER_DISK = "/dev/shm";
const hasOtherDisk = existsSync(OTHER_DISK) && statSync(OTHER_DISK).dev !== statSync(tmpdir()).dev;

describe("a transaction with every kind of step", () => {
  it("is all or nothing wherever its process is killed", () =>
    expectAllOrNothing({ fault: "kill", arrange: workbench, spawn: (bench, env) => bench.spawn(env) }));

  it.each(["ENOSPC", "EACCES"])("is all or nothing wherever it meets %s", (fault) =>
    expectAllOrNothing({ fault, arrange: workbench, call: (bench) => bench.apply() }),
  );

  it.each(["ENOSPC", "EACCES"])("is undone wholly or not at all wherever the undo meets %s", (fault) => {
    const arrange = () => {
      const bench = workbench();
      bench.apply();
      return bench;
    };
    return expectAllOrNothing({
      fault,
      arrange,
      call: ({ ledger }) => transact(ledger, () => planUndo(ledger)),
    });
  });
});

describe.runIf(hasOtherDisk)("across file systems", () => {
  const arrange = () => {
    const bench = workbench();
    const far = mkdtempSync(join(OTHER_DISK, "capfind-"));
    onTestFinished(() => rmSync(far, { recursive: true }));
    symlinkSync(far, bench.at("far"));
    writeFiles(far, { "removed/SKILL.md": "far skill" });
    bench.plan.steps = [
      { kind: "move", from: bench.at("source"), path: bench.at("far/source") },
      { kind: "remove", path: bench.at("far/removed") },
    ];
    return { ...bench, far, under: "/" };
  };
  const observe = ({ root, far }) => [snapshot(root, /^(far|_changes)$/), snapshot(far)];

  it("a move and a removal survive a kill at any step", () =>
    expectAllOrNothing({ fault: "kill", arrange, observe, spawn: (bench, env) => bench.spawn(env) }));

  it.each(["ENOSPC", "EACCES"])("a move and a removal survive %s at any step", (fault) =>
    expectAllOrNothing({ fault, arrange, observe, call: (bench) => bench.apply() }),
  );

  it("undo brings back modes, links and times", () => {
    const bench = arrange();
    const before = observe(bench);
    const time = statSync(bench.at("source/run.sh")).mtimeMs;
    bench.apply();
    transact(bench.ledger, () => planUndo(bench.ledger));
    expect(observe(bench)).toEqual(before);
    expect(Math.abs(statSync(bench.at("source/run.sh")).mtimeMs - time)).toBeLessThan(2);
  });
});

// Mounting a real overlay takes root, so `onOverlay` stands in for one.
describe("folders that an overlay file system cannot rename", () => {
  const arrange = () => {
    const bench = workbench();
    writeFiles(bench.root, { "store/replaced/scripts/a.sh": "echo", "store/moved/scripts/b.sh": "echo" });
    chmodSync(bench.at("store/replaced/scripts"), 0o770);
    bench.plan.steps[3].expect = fingerprint(bench.at("store/replaced"));
    const folders = ["store/replaced", "store/replaced/scripts", "store/moved", "lonely/removed"];
    return { ...bench, lower: folders.map(bench.at) };
  };

  it("are replaced, moved and removed wholly or not at all wherever that meets EACCES", () =>
    expectAllOrNothing({ fault: "EACCES", arrange, call: (bench) => onOverlay(bench.lower, bench.apply) }));

  it("come back whole with undo", () => {
    const bench = arrange();
    const before = snapshot(bench.root);
    onOverlay(bench.lower, bench.apply);
    transact(bench.ledger, () => planUndo(bench.ledger));
    expect(snapshot(bench.root)).toEqual(before);
  });
});

describe("recovery", () => {
  it("can itself be stopped at any step and run again", async () => {
    for (let at = 1, struck = true; struck; at++) {
      const bench = workbench();
      const before = snapshot(bench.root);
      await killBeforeCommit(bench);
      ({ struck } = await withFault({ fault: "EACCES", at, under: bench.root }, () => recover(bench.ledger)));
      recover(bench.ledger);
      expect(snapshot(bench.root), `write ${at}`).toEqual(before);
    }
  });

  it("gives a replaced file its time back", async () => {
    const bench = workbench();
    utimesSync(bench.at("config.json"), 1000, 1000);
    await killBeforeCommit(bench);
    recover(bench.ledger);
    expect(statSync(bench.at("config.json")).mtimeMs).toBe(1_000_000);
  });

  it("leaves an outside edit alone, names it and keeps the old content", async () => {
    const bench = workbench();
    await killBeforeCommit(bench);
    const edited = ["dotfiles/config.json", "new/lock.json", "store/replaced/SKILL.md"].map(bench.at);
    for (const path of edited) writeFileSync(path, "mine");

    const { recovered } = bench.apply([]);

    expect(recovered.kept).toEqual([edited[0], edited[1], bench.at("store/replaced")]);
    for (const path of edited) expect(readFileSync(path, "utf8")).toBe("mine");
    expect(readFileSync(backupPath(bench.ledger, recovered.id, 0), "utf8")).toBe("old config");
    expect(snapshot(backupPath(bench.ledger, recovered.id, 3))["SKILL.md"]).toContain("old skill");
    expect(existsSync(bench.at("lonely/removed/SKILL.md"))).toBe(true);
    expect([...readHistory(bench.ledger)].map(({ state }) => state)).toEqual(["interrupted"]);
  });

  it("refuses a journal that reaches outside the ledger's project", async () => {
    const bench = workbench();
    await killBeforeCommit(bench);
    const before = snapshot(bench.root);
    expect(() => recover({ ...bench.ledger, within: bench.at("store") })).toThrow(/outside/);
    expect(snapshot(bench.root)).toEqual(before);
  });
});

/** Kills a real process once every step is in place and only the commit is missing. */
async function killBeforeCommit(bench) {
  const journalDraft = join(bench.ledger.folder, "journal.json.new");
  await bench.spawn(faultEnv({ fault: "kill", at: 3, under: journalDraft }));
  expect(JSON.parse(readFileSync(join(bench.ledger.folder, "journal.json"), "utf8")).state).toBe("swapping");
  expect(existsSync(bench.at("lonely/removed"))).toBe(false);
}

/** Runs `call` with these folders in a lower layer. One that is made again after being removed is not. */
function onOverlay(folders, call) {
  const lower = new Set(folders);
  const { renameSync, rmdirSync } = fs;
  fs.renameSync = (from, to) => {
    if (lower.has(from)) throw Object.assign(new Error("EXDEV"), { code: "EXDEV", syscall: "rename" });
    renameSync(from, to);
  };
  fs.rmdirSync = (path) => {
    rmdirSync(path);
    lower.delete(path);
  };
  syncBuiltinESMExports();
  try {
    call();
  } finally {
    Object.assign(fs, { renameSync, rmdirSync });
    syncBuiltinESMExports();
  }
}
