import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect } from "vitest";
import { libraryLedger, recover } from "../../src/disk/transaction.js";
import { tempFolder } from "./sandbox.js";

const HOOK = join(import.meta.dirname, "fault-hook.cjs");
const { injectFault } = createRequire(import.meta.url)(HOOK);

/**
 * Proves that a change is all or nothing, by striking it at each of its writes in turn and recovering.
 *
 * - `fault`: "kill", "ENOSPC" or "EACCES".
 * - `arrange()` gives a fresh `sandbox()`, or any object with `root` and either `context` or `ledger`.
 *   Writes below `root` are struck, or below `under` if the object has that.
 * - `spawn(box, env)` runs a real process with `env` added and gives its `status`. Or, for the two errors,
 *   `call(box)` makes the change in this process, which is far quicker.
 * - `observe(box)` gives the state that must be wholly old or wholly new. Default: `snapshot(box.root)`.
 */
export async function expectAllOrNothing({
  fault,
  arrange,
  spawn,
  call,
  observe = (box) => snapshot(box.root),
}) {
  const attempt = async (at) => {
    const box = await arrange();
    const before = await observe(box);
    const orders = { fault, at, under: box.under ?? box.root };
    const result = await (spawn ? strikeProcess(orders, box, spawn) : withFault(orders, () => call(box)));
    recover(box.ledger ?? libraryLedger(box.context));
    return { ...result, before, after: await observe(box) };
  };
  const clean = await attempt(Number.MAX_SAFE_INTEGER);
  expect(clean.failure).toBeUndefined();
  expect(clean.after).not.toEqual(clean.before);

  for (let at = 1; ; at++) {
    const { struck, failure, before, after } = await attempt(at);
    if (!struck) return expect(at).toBeGreaterThan(1);
    const message = `${fault} at write ${at}: ${failure}`;
    if (fault === "kill") expect([before, clean.after], message).toContainEqual(after);
    else expect(after, message).toEqual(failure === undefined ? clean.after : before);
  }
}

/** Every file, mode and link below `root`, comparable between sandboxes. Ledgers and indexes are left out. */
export function snapshot(root, ignored = /(^|\/)(_changes|_audit\.log|\.index|[^/]*\.(db|sqlite)(-\w+)?)$/) {
  const entries = {};
  const portable = (text) => text.replaceAll(root, "<root>").replace(/(_epoch": )[\d.]+/g, "$10");
  const visit = (prefix) => {
    for (const name of readdirSync(join(root, prefix))) {
      const path = prefix + name;
      if (ignored.test(path)) continue;
      const stats = lstatSync(join(root, path));
      const mode = (stats.mode & 0o777).toString(8);
      if (stats.isSymbolicLink()) entries[path] = `-> ${portable(readlinkSync(join(root, path)))}`;
      else if (stats.isFile())
        entries[path] = `${mode} ${portable(readFileSync(join(root, path), "latin1"))}`;
      else {
        // The library folder appears with the lock, before any change.
        if (name !== "ai-agent-library") entries[`${path}/`] = mode;
        visit(`${path}/`);
      }
    }
  };
  visit("");
  return entries;
}

/** The environment that makes a Node process meet `fault` at its write number `at` below `under`. */
export function faultEnv(orders) {
  const marker = orders.marker ?? join(tempFolder(), "struck");
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(HOOK)}`,
    TEST_FAULT: JSON.stringify({ ...orders, marker }),
  };
}

async function strikeProcess(orders, box, spawn) {
  const marker = join(tempFolder(), "struck");
  const { status, signal, stderr } = await spawn(box, faultEnv({ ...orders, marker }));
  return { struck: existsSync(marker), failure: status === 0 ? undefined : (signal ?? stderr) };
}

/** Runs `call` in this process, making its write number `at` below `under` fail. */
export async function withFault(orders, call) {
  const result = { struck: false, failure: undefined };
  const restore = injectFault({ ...orders, onStrike: () => Object.assign(result, { struck: true }) });
  try {
    await call();
  } catch (error) {
    result.failure = error;
  } finally {
    restore();
  }
  return result;
}
