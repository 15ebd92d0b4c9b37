import type { CommandEntry } from "../cli.js";

export const CHANGE_COMMANDS: CommandEntry[] = [
  {
    name: "activate",
    summary: "Link or copy a skill into an agent's folder",
    load: () => import("../commands/activate.js"),
  },
  {
    name: "deactivate",
    summary: "Remove what activate put there",
    load: () => import("../commands/deactivate.js"),
  },
  { name: "trust", summary: "Approve or block a skill", load: () => import("../commands/trust.js") },
  {
    name: "history",
    summary: "List the changes that capfind has made",
    load: () => import("../commands/history.js"),
  },
  { name: "undo", summary: "Reverse a change", load: () => import("../commands/undo.js") },
  {
    name: "doctor",
    summary: "Find what is wrong, or why an agent does not see a skill",
    load: () => import("../commands/doctor.js"),
  },
  {
    name: "metrics",
    summary: "Measure the index, searches and the MCP server",
    load: () => import("../commands/metrics.js"),
  },
  { name: "config", summary: "Show or change a setting", load: () => import("../commands/config.js") },
];
