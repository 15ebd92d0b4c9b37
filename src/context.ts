import { join, resolve } from "node:path";
import { isMissing } from "./errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Everything that capfind takes from its surroundings. Only entry points read the real process. */
export interface Context {
  /** The base of every agent's folders and configs. */
  home: string;
  /** Where capfind keeps its own state. */
  library: string;
  archive: string;
  cwd: string;
  env: Environment;
  /** Whether `home` was redirected, so that no agent path may lead outside it. */
  redirected: boolean;
  platform: NodeJS.Platform;
  /** A skill outside the library that is indexed too, while its author tests it. */
  draft?: string;
  /** Milliseconds since the epoch. */
  now(): number;
}

export interface ContextOptions {
  /** Default: `CAPFIND_HOME`, else the user's home. */
  home?: string;
  /** Default: `CAPFIND_LIBRARY`, else `ai-agent-library` in `home`. */
  library?: string;
  /** Decides which project's skills are visible. Default: the working directory. */
  cwd?: string;
  /** Default: `process.env`. */
  env?: Environment;
  /** Milliseconds since the epoch. Default: `Date.now`. */
  now?: () => number;
}

export function createContext(options: ContextOptions = {}): Context {
  const env = options.env ?? process.env;
  const userHome =
    (process.platform === "win32" ? env.USERPROFILE : env.HOME) ||
    process.getBuiltinModule("node:os").homedir();
  const cwd = resolve(options.cwd ?? workingDirectory(env.PWD || userHome));
  const place = (path: string) => resolvePath(path, { cwd, home: userHome });
  const home = place(options.home ?? (env.CAPFIND_HOME || userHome));
  const library = place(options.library ?? (env.CAPFIND_LIBRARY || join(home, "ai-agent-library")));
  return {
    home,
    library,
    archive: place(env.CAPFIND_ARCHIVE || join(library, "on-demand")),
    cwd,
    env,
    redirected: home !== place(userHome),
    platform: process.platform,
    now: options.now ?? Date.now,
  };
}

/** Resolves a path as a person typed it. Configs and quoted arguments reach us with `~` unexpanded. */
export function resolvePath(path: string, { cwd, home }: Pick<Context, "cwd" | "home">): string {
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : resolve(cwd, path);
}

/** A shell can sit in a folder that has been deleted. Paths typed there lead nowhere, and the rest still works. */
function workingDirectory(lastKnown: string): string {
  try {
    return process.cwd();
  } catch (error) {
    if (!isMissing(error)) throw error;
    return lastKnown;
  }
}
