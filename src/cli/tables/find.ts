import type { CommandEntry } from "../cli.js";

export const FIND_COMMANDS: CommandEntry[] = [
  {
    name: "search",
    summary: "Find the skills, MCP tools and plugins that fit a task",
    load: () => import("../commands/search.js"),
  },
  {
    name: "show",
    summary: "Print everything known about one capability",
    load: () => import("../commands/show.js"),
  },
  { name: "load", summary: "Print a skill, or one of its files", load: () => import("../commands/load.js") },
  {
    name: "list",
    summary: "List the catalog, by kind, category or agent",
    load: () => import("../commands/list.js"),
  },
  {
    name: "mcp",
    summary: "Serve the finder to an agent over stdio",
    load: () => import("../commands/mcp.js"),
  },
];

export const SOURCE_COMMANDS: CommandEntry[] = [
  {
    name: "refresh",
    summary: "Walk every folder and update the index",
    load: () => import("../commands/refresh.js"),
  },
  {
    name: "register-source",
    summary: "Add a folder of skills to the index",
    failureCode: 2,
    load: () => import("../commands/register-source.js"),
  },
  {
    name: "unregister-source",
    summary: "Take a registered folder out of the index",
    failureCode: 2,
    load: () => import("../commands/unregister-source.js"),
  },
  {
    name: "list-sources",
    summary: "List the registered folders",
    failureCode: 2,
    load: () => import("../commands/list-sources.js"),
  },
];
