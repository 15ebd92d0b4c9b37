import { emptyConfig, readConfig } from "./acl/config.js";
import { type AgentDir, loadAgentDir } from "./agent-dir.js";
import {
  AGENT_OPTIONS,
  type AgentConfig,
  checkOptions,
  SESSION_OPTIONS,
  type SessionOptions,
} from "./options.js";
import { existingFolder, userContext } from "./places.js";
import { openSession, type Session } from "./session.js";

export interface Agent {
  /** Reads the skill folders now. Nothing that happens in one session reaches another. */
  session(workspace: string, options?: SessionOptions): Session;
  /** Reads an AgentDir with this agent's `env`. */
  loadAgentDir(folder: string): AgentDir;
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
    loadAgentDir: (folder) => loadAgentDir(folder, { env }),
  };
}
