import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../collections.js";
import type { Context } from "../context.js";

/**
 * The folders whose project-level skills and configs apply: the working directory and those above it,
 * nearest first, up to the repository's root. A home folder is never a project.
 */
export function projectFolders({ cwd, home, env, platform }: Context): string[] {
  // The working directory is a real path, while a home may be named through a link or, on Windows, in another case.
  const homes = unique([home, env.HOME || home, env.USERPROFILE || home]).flatMap((path) =>
    existsSync(path) ? [path, realpathSync.native(path)] : [path],
  );
  const spelling = (path: string) => (platform === "win32" ? path.toLowerCase() : path);
  const isHome = (folder: string) => homes.some((path) => spelling(path) === spelling(folder));
  const folders: string[] = [];
  for (let folder = cwd; !isHome(folder) && folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, ".git"))) break;
  }
  return folders;
}

/** Where project-level files are written: the repository's root, or outside one the working directory. */
export function projectRoot(context: Context): string {
  const top = projectFolders(context).at(-1);
  return top && existsSync(join(top, ".git")) ? top : context.cwd;
}
