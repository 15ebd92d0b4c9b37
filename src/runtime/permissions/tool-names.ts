import { matchesWildcard } from "./wildcard.js";

const MCP_SERVER = /^mcp__((?:(?!__)[^*])+)(?:__\*)?$/i;

/** Some models put `functions.` before the name of a tool. */
export function plainName(tool: string): string {
  return tool.replace(/^functions\./, "");
}

export function nameKey(tool: string): string {
  return plainName(tool).toLowerCase();
}

/** Whether the name in a grant stands for `tool`. */
export function namesTool(granted: string, tool: string): boolean {
  const server = MCP_SERVER.exec(plainName(granted))?.[1];
  if (server !== undefined) return isToolOf(server.toLowerCase(), nameKey(tool));
  return granted.includes("*")
    ? matchesWildcard(plainName(granted), plainName(tool))
    : nameKey(granted) === nameKey(tool);
}

/** For a denial, which must also catch the names that a grant would not be trusted with. */
export function mayNameTool(denied: string, tool: string): boolean {
  const key = nameKey(denied);
  return matchesWildcard(key, nameKey(tool)) || nameKey(tool).startsWith(`${key}__`);
}

function isToolOf(server: string, tool: string): boolean {
  const prefix = `mcp__${server}__`;
  // `mcp__git__hub__push` may belong to a server named `git__hub`, so only its full name grants it.
  return tool.startsWith(prefix) && !/^_|__|^$/.test(tool.slice(prefix.length));
}
