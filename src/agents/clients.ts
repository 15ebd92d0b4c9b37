/** The one table of agent clients. Supporting another means adding a row. */

import { join } from "node:path";
import { type Context, resolvePath } from "../context.js";
import { isInside } from "../disk/paths.js";
import { CapfindError } from "../errors.js";

export interface Client {
  id: string;
  label: string;
  /** The client's own folder, below the home. Its skills are in `skills` there, unless `store` says otherwise. */
  folder: string;
  /** Where an environment variable moves that folder: `[variable, ...segments below its value]`. */
  movedBy?: readonly [string, ...string[]];
  store?: string;
  /** Other clients' stores that this one reads too. */
  alsoReads?: readonly string[];
  /** More user folders that it reads, below the home. They are scanned and never written. */
  olderStores?: readonly string[];
  /** Skill folders in a project. The first is the one that we write to. */
  projectFolders?: readonly string[];
  /** Whether it finds `store/category/skill` as well as `store/skill`. */
  readsNested?: boolean;
  /** The files that declare its MCP servers, relative to its folder. */
  configs?: readonly string[];
  /** The same in a project. */
  projectConfigs?: readonly string[];
}

const SHARED = ".agents/skills";

/** In scan order, which decides the ID of a skill that two stores hold. */
export const CLIENTS: readonly Client[] = [
  { id: "agents", label: "Shared .agents folder", folder: ".agents", projectFolders: [SHARED] },
  {
    id: "codex",
    label: "Codex",
    folder: ".codex",
    movedBy: ["CODEX_HOME"],
    alsoReads: ["agents"],
    projectFolders: [SHARED, ".codex/skills"],
    readsNested: true,
    configs: ["config.toml"],
    projectConfigs: [".codex/config.toml"],
  },
  {
    id: "claude",
    label: "Claude Code",
    folder: ".claude",
    movedBy: ["CLAUDE_CONFIG_DIR"],
    projectFolders: [".claude/skills"],
    configs: [".claude.json"],
    projectConfigs: [".mcp.json"],
  },
  {
    id: "gemini",
    label: "Gemini CLI",
    folder: ".gemini",
    movedBy: ["GEMINI_CLI_HOME", ".gemini"],
    alsoReads: ["agents"],
    projectFolders: [".gemini/skills", SHARED],
    configs: ["settings.json"],
    projectConfigs: [".gemini/settings.json"],
  },
  {
    id: "antigravity",
    label: "Antigravity",
    folder: ".gemini/config",
    olderStores: [".gemini/antigravity/skills", ".gemini/antigravity-cli/skills"],
    projectFolders: [SHARED, ".agent/skills", "_agents/skills", "_agent/skills"],
    configs: ["mcp_config.json"],
    projectConfigs: [".agents/mcp_config.json"],
  },
  {
    id: "openclaw",
    label: "OpenClaw",
    folder: ".openclaw",
    movedBy: ["OPENCLAW_STATE_DIR"],
    alsoReads: ["agents"],
    projectFolders: [SHARED],
    configs: ["openclaw.json"],
  },
  { id: "openclaw-autoclaw", label: "AutoClaw", folder: ".openclaw-autoclaw", projectFolders: [SHARED] },
  { id: "commandcode", label: "Command Code", folder: ".commandcode" },
  {
    id: "opencode",
    label: "OpenCode",
    folder: ".config/opencode",
    movedBy: ["XDG_CONFIG_HOME", "opencode"],
    alsoReads: ["claude", "agents"],
    olderStores: [".config/opencode/skill", ".opencode/skills"],
    projectFolders: [".opencode/skills", ".claude/skills", SHARED],
    readsNested: true,
    configs: ["opencode.jsonc", "opencode.json"],
    projectConfigs: ["opencode.jsonc", "opencode.json"],
  },
  {
    id: "cursor",
    label: "Cursor",
    folder: ".cursor",
    alsoReads: ["agents", "claude", "codex"],
    projectFolders: [".cursor/skills", SHARED, ".claude/skills", ".codex/skills"],
    readsNested: true,
    configs: ["mcp.json"],
    projectConfigs: [".cursor/mcp.json"],
  },
  { id: "pi", label: "Pi", folder: ".pi/agent" },
  { id: "pi-legacy", label: "Pi (older folder)", folder: ".pi" },
  {
    id: "omp",
    label: "OMP",
    folder: ".omp/agent",
    movedBy: ["PI_CODING_AGENT_DIR"],
    alsoReads: ["agents"],
    olderStores: [".agent/skills"],
    projectFolders: [".omp", ".agents", ".agent", ".claude", ".codex", ".github", ".opencode"].map(
      (name) => `${name}/skills`,
    ),
    configs: ["mcp.json", ".mcp.json"],
    projectConfigs: [".omp/mcp.json"],
  },
  { id: "omp-managed", label: "OMP (managed skills)", folder: ".omp", store: "managed-skills" },
  { id: "cline", label: "Cline", folder: ".cline" },
  { id: "roo", label: "Roo Code", folder: ".roo" },
  {
    id: "hermes",
    label: "Hermes",
    folder: ".hermes",
    movedBy: ["HERMES_HOME"],
    projectFolders: [".hermes/skills", SHARED],
    readsNested: true,
    configs: ["config.yaml"],
  },
  { id: "kilocode", label: "Kilo Code", folder: ".kilocode" },
  { id: "trae", label: "Trae", folder: ".trae" },
  { id: "continue", label: "Continue", folder: ".continue" },
  { id: "aider-desk", label: "AiderDesk", folder: ".aider-desk" },
  {
    id: "copilot",
    label: "GitHub Copilot",
    folder: ".copilot",
    movedBy: ["COPILOT_HOME"],
    alsoReads: ["agents"],
    projectFolders: [".github/skills", SHARED, ".claude/skills"],
    readsNested: true,
    configs: ["mcp-config.json"],
  },
  {
    id: "windsurf",
    label: "Windsurf",
    folder: ".codeium/windsurf",
    alsoReads: ["agents"],
    projectFolders: [".windsurf/skills", SHARED],
    configs: ["mcp_config.json"],
  },
];

export function clientById(id: string): Client {
  const client = CLIENTS.find((row) => row.id === id);
  if (client) return client;
  const known = CLIENTS.map((row) => row.id).join(", ");
  throw new CapfindError("UNSUPPORTED_AGENT", `"${id}" is not a known agent.`, `Use one of: ${known}.`);
}

/** The folder that a variable names. Under `CAPFIND_HOME`, one that leads outside that home is ignored. */
export function folderFromEnvironment(context: Context, variable: string): string | undefined {
  const value = context.env[variable];
  const folder = value ? resolvePath(value, context) : undefined;
  return folder && context.redirected && !isInside(context.home, folder) ? undefined : folder;
}

/** Where a client keeps its configuration on this machine. */
export function clientFolder(context: Context, client: Client): string {
  const [variable, ...below] = client.movedBy ?? [];
  const moved = variable && folderFromEnvironment(context, variable);
  if (moved) return join(moved, ...below);
  if (client.id === "hermes" && context.platform === "win32") {
    return join(
      folderFromEnvironment(context, "LOCALAPPDATA") ?? join(context.home, "AppData", "Local"),
      "hermes",
    );
  }
  if (client.id === "omp") {
    const { PI_CONFIG_DIR: name, OMP_PROFILE: profile } = context.env;
    const folder = join(context.home, name || ".omp", ...(profile ? ["profiles", profile] : []), "agent");
    if (isInside(context.home, folder)) return folder;
  }
  return join(context.home, client.folder);
}

/** The user-level folder that skills are activated into. */
export function storeOf(context: Context, client: Client): string {
  return join(clientFolder(context, client), client.store ?? "skills");
}

/** The client's user-level MCP configs, whether or not they exist. */
export function configsOf(context: Context, client: Client): string[] {
  // Claude Code keeps its config beside its folder, unless that folder was moved.
  const isBeside = client.id === "claude" && !folderFromEnvironment(context, "CLAUDE_CONFIG_DIR");
  const folder = isBeside ? context.home : clientFolder(context, client);
  return (client.configs ?? []).map((name) => join(folder, name));
}

/** The store, then the client's other user-level folders. */
export function ownSkillFolders(context: Context, client: Client): string[] {
  const older = (client.olderStores ?? []).map((path) =>
    path.startsWith(`${client.folder}/`)
      ? join(clientFolder(context, client), path.slice(client.folder.length))
      : join(context.home, path),
  );
  return [storeOf(context, client), ...older];
}

/** Every user-level folder that the client lists skills from, shared ones included. */
export function skillFoldersReadBy(context: Context, client: Client): string[] {
  const shared = sharedStores(context, client).map((id) => storeOf(context, clientById(id)));
  return [...ownSkillFolders(context, client), ...shared];
}

function sharedStores({ env }: Context, { id, alsoReads = [] }: Client): readonly string[] {
  if (id === "opencode" && env.OPENCODE_DISABLE_EXTERNAL_SKILLS) return [];
  if (id === "opencode" && env.OPENCODE_DISABLE_CLAUDE_CODE_SKILLS) return ["agents"];
  if (id === "openclaw" && env.OPENCLAW_STATE_DIR) return [];
  if (id === "omp" && env.CLAUDE_CONFIG_DIR) return [...alsoReads, "claude"];
  return alsoReads;
}
