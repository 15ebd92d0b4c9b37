import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Context } from "../context.js";

/**
 * The folders whose project-level skills and configs apply: the working directory and those above it,
 * nearest first, up to the repository's root. A home folder is never a project.
 */
export function projectFolders({ cwd, home, env }: Context): string[] {
  const homes = [home, env.HOME, env.USERPROFILE];
  const folders: string[] = [];
  for (let folder = cwd; !homes.includes(folder) && folder !== dirname(folder); folder = dirname(folder)) {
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
