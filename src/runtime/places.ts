import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Context, createContext, type Environment, resolvePath } from "../context.js";
import { isInside } from "../disk/paths.js";
import { ifPresent } from "../disk/read.js";
import { CapfindError, type Diagnostic, skipped } from "../errors.js";

/** To a host's tools `~` is the user's real home, wherever `CAPFIND_HOME` points. */
export function userContext(env: Environment, cwd?: string): Context {
  return createContext({ env: { ...env, CAPFIND_HOME: undefined }, cwd });
}

export function existingFolder(path: string, context: Context): string {
  const folder = resolvePath(String(path), context);
  if (ifPresent(() => statSync(folder))?.isDirectory()) return folder;
  throw new CapfindError("NOT_FOUND", `${folder} is not a folder.`, "Give the path of a folder that exists.");
}

/** The path of a part of a workspace or AgentDir, if it exists and is not linked in from outside. */
export function ownPart(folder: string, name: string, diagnostics: Diagnostic[]): string | undefined {
  const path = join(folder, name);
  try {
    const real = ifPresent(() => realpathSync.native(path));
    if (real === undefined) return undefined;
    if (isInside(realpathSync.native(folder), real)) return path;
    const detail = `Skipped: the link leads out of ${folder}.`;
    diagnostics.push({
      level: "warning",
      code: "LINK_LEAVES_ROOT",
      path,
      detail,
      hint: "Copy its target here.",
    });
  } catch (error) {
    diagnostics.push(skipped(path, error));
  }
  return undefined;
}
