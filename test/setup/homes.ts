import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createContext } from "../../src/context.js";
import { sandbox } from "../support/sandbox.js";

/** A sandbox with nothing on its path, so that the clients of this machine are not detected. */
export function bareSandbox(files = {}) {
  const box = sandbox(files);
  box.env.PATH = "";
  return { ...box, context: createContext({ env: box.env, cwd: box.project }) };
}

/** The bytes of every file in the home but capfind's own. */
export function agentFiles({ home, library }) {
  const paths = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.startsWith(library))
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(home, path), readFileSync(path, "latin1")]));
}

export function statuses(report) {
  return report.clients.map(({ status }) => status);
}
