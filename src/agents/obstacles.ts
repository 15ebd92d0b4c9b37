/** Why a client leaves out a skill that it has found: its loader refuses the file, or its config hides it. */

import { lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { type Context, resolvePath } from "../context.js";
import { realDestination } from "../disk/real-path.js";
import type { ParsedSkill } from "../skill/parse.js";
import { type Client, clientFolder } from "./clients.js";
import { stringOr, stringsIn, type Table, tableAt } from "./config-file.js";
import type { ConfigReader } from "./config-reader.js";
import { projectFolders } from "./project.js";

export interface Obstacle {
  code: "SKIPPED_BY_AGENT" | "DISABLED_IN_AGENT";
  /** The file to change. */
  path: string;
  detail: string;
  hint: string;
}

interface Found {
  file: string;
  skill: ParsedSkill;
  context: Context;
}

interface LoaderRule {
  clients: string[];
  applies(found: Found): boolean;
  cause: string;
  hint: string;
}

const LOADER_RULES: LoaderRule[] = [
  {
    clients: ["codex", "gemini", "opencode", "omp", "copilot"],
    applies: ({ skill }) => skill.frontmatter === undefined,
    cause: "has no frontmatter",
    hint: "Begin it with a name and a description between --- lines.",
  },
  {
    clients: ["gemini", "opencode"],
    applies: ({ skill }) => !skill.frontmatter?.name,
    cause: "has no name",
    hint: "Add a name to its frontmatter.",
  },
  {
    clients: ["codex"],
    applies: ({ file }) => lstatSync(file).isSymbolicLink(),
    cause: "has a link for its SKILL.md",
    hint: "Link the whole folder instead.",
  },
  {
    clients: ["claude", "omp", "cursor"],
    applies: ({ skill }) => String(skill.frontmatter?.["disable-model-invocation"]) === "true",
    cause: "sets disable-model-invocation",
    hint: "Remove that key, or call the skill by name.",
  },
];

interface Switch {
  /** Below the client's folder. */
  files: string[];
  /** Below a project's root. */
  projectFiles?: string[];
  key: string;
  hides(config: Table, found: Found): boolean;
}

const listed =
  (...keys: string[]): Switch["hides"] =>
  (config, { skill }) =>
    stringsIn(tableAt(config, ...keys.slice(0, -1))[keys.at(-1) ?? ""]).includes(skill.name);

const SWITCHES: Record<string, Switch> = {
  claude: {
    files: ["settings.json"],
    projectFiles: [".claude/settings.json", ".claude/settings.local.json"],
    key: "skillOverrides",
    hides: (config, { file }) => tableAt(config, "skillOverrides")[basename(dirname(file))] === "off",
  },
  codex: { files: ["config.toml"], key: "[[skills.config]]", hides: isDisabledInCodex },
  gemini: {
    files: ["settings.json"],
    projectFiles: [".gemini/settings.json"],
    key: "skills.disabled",
    hides: listed("skills", "disabled"),
  },
  opencode: {
    files: ["opencode.json", "opencode.jsonc"],
    projectFiles: ["opencode.json", "opencode.jsonc"],
    key: "permission.skill",
    hides: isDeniedInOpenCode,
  },
  omp: { files: ["config.yml"], key: "skills.ignoredSkills", hides: listed("skills", "ignoredSkills") },
  copilot: { files: ["settings.json"], key: "disabledSkills", hides: listed("disabledSkills") },
  hermes: { files: ["config.yaml"], key: "skills.disabled", hides: listed("skills", "disabled") },
  openclaw: {
    files: ["openclaw.json"],
    key: "skills.entries",
    hides: (config, { skill }) => tableAt(config, "skills", "entries", skill.name).enabled === false,
  },
};

/** Gives a test for the skills that `client` finds. `file` is the path by which it finds one. */
export function obstacleFinder(context: Context, client: Client, reader: ConfigReader) {
  const configs = switchFiles(context, client);
  return (file: string, skill: ParsedSkill): Obstacle | undefined => {
    const found = { file, skill, context };
    const rule = LOADER_RULES.find(({ clients, applies }) => clients.includes(client.id) && applies(found));
    if (rule) {
      const detail = `${client.label} does not list a skill that ${rule.cause}.`;
      return { code: "SKIPPED_BY_AGENT", path: file, detail, hint: rule.hint };
    }
    const setting = SWITCHES[client.id];
    const path = configs.find((path) => setting?.hides(reader.read(path) ?? {}, found));
    if (setting && path) return disabled(client, skill, path, setting.key);
    if (client.id !== "codex") return undefined;
    const policy = join(dirname(file), "agents", "openai.yaml");
    const isExplicitOnly = tableAt(reader.read(policy), "policy").allow_implicit_invocation === false;
    return isExplicitOnly ? disabled(client, skill, policy, "policy.allow_implicit_invocation") : undefined;
  };
}

function switchFiles(context: Context, client: Client): string[] {
  const { files = [], projectFiles = [] } = SWITCHES[client.id] ?? {};
  return [
    ...files.map((name) => join(clientFolder(context, client), name)),
    ...projectFolders(context).flatMap((project) => projectFiles.map((name) => join(project, name))),
  ];
}

function disabled(client: Client, skill: ParsedSkill, path: string, key: string): Obstacle {
  const detail = `${skill.name} is switched off for ${client.label}.`;
  return { code: "DISABLED_IN_AGENT", path, detail, hint: `Change ${key} in that file.` };
}

function isDisabledInCodex(config: Table, { file, skill, context }: Found): boolean {
  const entries = [tableAt(config, "skills").config].flat().map((entry) => tableAt(entry));
  return entries.some(({ enabled, name, path }) => {
    const named = stringOr(path);
    const isSameFile = () => named && realDestination(resolvePath(named, context)) === realDestination(file);
    return enabled === false && (name === skill.name || isSameFile());
  });
}

/** The keys are patterns, and the last one that matches decides. */
function isDeniedInOpenCode(config: Table, { skill }: Found): boolean {
  const { skill: permission } = tableAt(config, "permission");
  const rule = Object.entries(tableAt(permission)).findLast(
    ([pattern]) => pattern !== "" && picomatch.isMatch(skill.name, pattern),
  );
  return (rule?.[1] ?? permission) === "deny";
}
