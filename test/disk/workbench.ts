import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../src/disk/fingerprint.js";
import { transact } from "../../src/disk/transaction.js";
import { runNode, tempFolder, writeFiles } from "../support/sandbox.js";

export const APPLY_PLAN = join(import.meta.dirname, "apply-plan.mjs");

/** A folder with one of everything that a step can meet, and a plan with every kind of step. */
export function workbench() {
  const root = tempFolder();
  const at = (path) => join(root, path);
  writeFiles(root, {
    "dotfiles/config.json": "old config",
    "source/SKILL.md": "new skill",
    "source/run.sh": "echo",
    "store/replaced/SKILL.md": "old skill",
    "store/moved/SKILL.md": "moved skill",
    "lonely/removed/SKILL.md": "removed skill",
  });
  chmodSync(at("dotfiles/config.json"), 0o640);
  chmodSync(at("source/run.sh"), 0o755);
  symlinkSync("dotfiles/config.json", at("config.json"));
  symlinkSync("SKILL.md", at("source/README.md"));
  const ledger = { folder: at("_changes"), now: Date.now };
  const plan = {
    summary: "Everything",
    steps: [
      { kind: "write", path: at("config.json"), content: "new config" },
      { kind: "write", path: at("new/lock.json"), content: "[]" },
      { kind: "link", path: at("store/linked"), target: at("source") },
      {
        kind: "copy",
        path: at("store/replaced"),
        from: at("source"),
        expect: fingerprint(at("store/replaced")),
      },
      { kind: "move", path: at("vault/moved"), from: at("store/moved") },
      { kind: "remove", path: at("lonely/removed") },
      { kind: "prune", path: at("lonely") },
      { kind: "folder", path: at("empty") },
    ],
  };
  const apply = (steps = plan.steps, options = {}) => transact(ledger, () => ({ ...plan, steps }), options);
  const spawn = (env) => runNode([APPLY_PLAN, ledger.folder, "apply", JSON.stringify(plan)], { env });
  return { root, at, ledger, plan, apply, spawn };
}
