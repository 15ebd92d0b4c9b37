import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Context, createContext } from "../../src/context.js";
import { PACKAGE_ROOT } from "../../src/package-info.js";

/** The built command. */
export const CAPFIND = join(PACKAGE_ROOT, "dist", "capfind.cjs");

export interface Workspace {
  root: string;
  home: string;
  project: string;
  /** Nothing but the throwaway home. */
  env: Record<string, string | undefined>;
  context: Context;
}

/** Runs `work` with a throwaway home and project, and removes them afterwards. */
export async function inWorkspace<T>(work: (workspace: Workspace) => T | Promise<T>): Promise<T> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "capfind-bench-")));
  const home = join(root, "home");
  const project = join(root, "project");
  for (const folder of [home, join(project, ".git")]) mkdirSync(folder, { recursive: true });
  const env = { HOME: home, USERPROFILE: home, SystemRoot: process.env.SystemRoot };
  try {
    return await work({ root, home, project, env, context: createContext({ env, cwd: project }) });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
