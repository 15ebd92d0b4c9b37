/** Takes the folder lists from an `agent.acl`. Its other settings, keys among them, are parsed and dropped. */

import { dirname } from "node:path";
import { type Context, type Environment, resolvePath } from "../../context.js";
import { decodeText, ifPresent } from "../../disk/read.js";
import { CapfindError, type Diagnostic } from "../../errors.js";
import { readSkillBytes } from "../../skill/parse.js";
import { type AclValue, parseAcl } from "./parse.js";

export interface FolderConfig {
  skillDirs: string[];
  agentDirs: string[];
  diagnostics: Diagnostic[];
}

const LISTS = new Map<string, "skillDirs" | "agentDirs">([
  ["skill_dirs", "skillDirs"],
  ["skills", "skillDirs"],
  ["agent_dirs", "agentDirs"],
]);

export function emptyConfig(): FolderConfig {
  return { skillDirs: [], agentDirs: [], diagnostics: [] };
}

/** `source` is the path of an `.acl` file, or ACL text, whose folders stay relative. */
export function readConfig(source: string, context: Context): FolderConfig {
  const isFile = /^[^\n"]*\.acl$/i.test(source.trim());
  if (isFile) return readConfigFile(resolvePath(source.trim(), context), context);
  if (/^\s*$|^\/\/|[\n="'#{]/.test(source)) return foldersIn(source, "<ACL text>", context.env);
  throw new CapfindError(
    "INVALID_ACL",
    "The agent's config is neither ACL text nor the path of an .acl file.",
    "Write it in ACL, in a file whose name ends in .acl.",
  );
}

export function readConfigFile(path: string, { env, home }: Context): FolderConfig {
  const bytes = ifPresent(() => readSkillBytes(path));
  if (!bytes) throw new CapfindError("NOT_FOUND", `${path} does not exist.`, "Check the path of the config.");
  const { skillDirs, agentDirs, diagnostics } = foldersIn(decodeText(bytes), path, env);
  const place = (folder: string) => resolvePath(folder, { cwd: dirname(path), home });
  return { skillDirs: skillDirs.map(place), agentDirs: agentDirs.map(place), diagnostics };
}

function foldersIn(text: string, path: string, env: Environment): FolderConfig {
  const config = emptyConfig();
  const { items, lineOf } = parseAcl(text, path);
  const warn = (code: string, line: number, detail: string, hint: string) =>
    config.diagnostics.push({ level: "warning", code, path, line, detail, hint });

  const misspelled = items.find(({ name }) => /^(?:skill|agent)s?_?dirs?$/i.test(name) && !LISTS.has(name));
  if (misspelled) {
    const hint = "Write skill_dirs or agent_dirs.";
    warn("UNKNOWN_SETTING", lineOf(misspelled), `${misspelled.name} is no setting, and was ignored.`, hint);
  }
  for (const list of new Set(LISTS.values())) {
    const item = items.findLast((each) => "value" in each && LISTS.get(each.name) === list);
    if (!item || !("value" in item)) continue;
    const folders = [item.value].flat().map((value) => folderOf(value, env));
    config[list] = folders.filter((folder) => folder !== undefined);
    if (folders.includes(undefined)) {
      const detail = `Entry ${folders.indexOf(undefined) + 1} of ${item.name} gives no path, and was dropped.`;
      warn("PATH_DROPPED", lineOf(item), detail, 'Use a quoted path, or env("NAME") with the variable set.');
    }
  }
  return config;
}

function folderOf(value: AclValue, env: Environment): string | undefined {
  if (typeof value === "string") return value.trim() || undefined;
  const isEnv = typeof value === "object" && value !== null && "call" in value && value.call === "env";
  const [name] = isEnv ? value.args : [];
  return typeof name === "string" && Object.hasOwn(env, name) ? env[name] || undefined : undefined;
}
