import type { Environment } from "../context.js";
import { decodeText } from "../disk/read.js";
import { CapfindError, type Diagnostic } from "../errors.js";
import { readSkillBytes } from "../skill/parse.js";
import { emptyConfig, readConfigFile } from "./acl/config.js";
import { existingFolder, ownPart, userContext } from "./places.js";
import { readSchedules, type Schedule } from "./schedules.js";

/** One folder that defines a durable agent. It has nothing to do with the option `agentDirs`. */
export interface AgentDir {
  path: string;
  instructions: string;
  /** Its private skills: the `skill_dirs` of its `agent.acl`, then its `skills/`. */
  skillDirs: string[];
  agentDirs: string[];
  schedules: Schedule[];
  diagnostics: Diagnostic[];
}

export function loadAgentDir(folder: string, { env = process.env }: { env?: Environment } = {}): AgentDir {
  const context = userContext(env);
  const path = existingFolder(folder, context);
  const diagnostics: Diagnostic[] = [];
  const part = (name: string) => ownPart(path, name, diagnostics);

  const instructions = part("instructions.md");
  if (!instructions) {
    const hint = "Write the agent's role in that file. A link out of the folder does not count.";
    throw new CapfindError("NOT_AN_AGENT_DIR", `${path} has no instructions.md of its own.`, hint);
  }
  const [acl, skills, tools] = [part("agent.acl"), part("skills"), part("tools")];
  const config = acl ? readConfigFile(acl, context) : emptyConfig();
  diagnostics.push(...config.diagnostics);
  if (tools) {
    const detail = "Tool definitions are not loaded.";
    diagnostics.push({
      level: "info",
      code: "TOOLS_IGNORED",
      path: tools,
      detail,
      hint: "Give the host these tools.",
    });
  }
  return {
    path,
    instructions: decodeText(readSkillBytes(instructions)).replace(/\r\n?/g, "\n").trim(),
    skillDirs: skills ? [...config.skillDirs, skills] : config.skillDirs,
    agentDirs: config.agentDirs,
    schedules: readSchedules(path, diagnostics),
    diagnostics,
  };
}
