/** The `skill://` addresses of the MCP Skills extension, which spell an ID another way. */

import type { Skill } from "../catalog/capability.js";

/** The extension asks that the last folder be the skill's name, and that it be a valid one. */
const NAME = "[a-z0-9]+(?:-[a-z0-9]+)*";
const ID = new RegExp(`^([\\w-]+):skill:(${NAME})(?::(\\w+))?$`);
const URI = new RegExp(`^skill://([\\w-]+)(?:\\.(\\w+))?/(${NAME})/([^?#]+)$`);

/** Nothing for a skill that the extension cannot name. */
export function skillUri({ id, name }: Pick<Skill, "id" | "name">): string | undefined {
  const [, source, nameInId, suffix] = ID.exec(id) ?? [];
  return nameInId === name ? `skill://${source}${suffix ? `.${suffix}` : ""}/${name}/SKILL.md` : undefined;
}

export function parseSkillUri(uri: string): { id: string; skillPath: string } | undefined {
  const [, source, suffix, name] = URI.exec(uri) ?? [];
  if (!source) return undefined;
  return {
    id: `${source}:skill:${name}${suffix ? `:${suffix}` : ""}`,
    skillPath: `${source}${suffix ? `.${suffix}` : ""}/${name}`,
  };
}
