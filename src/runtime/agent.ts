import { statSync } from "node:fs";
import { type Context, createContext, type Environment, resolvePath } from "../context.js";
import { ifPresent } from "../disk/read.js";
import { CapfindError } from "../errors.js";
import { emptyConfig, readConfig } from "./acl/config.js";
import {
  AGENT_OPTIONS,
  type AgentConfig,
  checkOptions,
  SESSION_OPTIONS,
  type SessionOptions,
} from "./options.js";
import { openSession, type Session } from "./session.js";

export interface Agent {
  /** Reads the skill folders now. Nothing that happens in one session reaches another. */
  session(workspace: string, options?: SessionOptions): Session;
}

/** `config` may be just the path of an `.acl` file, or ACL text. */
export function createAgent(config: string | AgentConfig = {}): Agent {
  const settings = typeof config === "string" ? { acl: config } : config;
  checkOptions(settings, AGENT_OPTIONS);
  const { acl, skillDirs = [], agentDirs = [], env = process.env } = settings;
  const folders = acl === undefined ? emptyConfig() : readConfig(acl, userContext(env));
  folders.skillDirs.push(...skillDirs);
  folders.agentDirs.push(...agentDirs);
  return {
    session(workspace, options = {}) {
      checkOptions(options, SESSION_OPTIONS);
      const context = userContext(env, existingFolder(workspace, userContext(env)));
      return openSession(folders, { ...options, host: options.host ?? settings.host }, context, env);
    },
  };
}

/** To a host's tools `~` is the user's real home, wherever `CAPFIND_HOME` points. */
export function userContext(env: Environment, cwd?: string): Context {
  return createContext({ env: { ...env, CAPFIND_HOME: undefined }, cwd });
}

export function existingFolder(path: string, context: Context): string {
  const folder = resolvePath(String(path), context);
  if (ifPresent(() => statSync(folder))?.isDirectory()) return folder;
  throw new CapfindError("NOT_FOUND", `${folder} is not a folder.`, "Give the path of a folder that exists.");
}
