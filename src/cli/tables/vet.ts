import type { CommandEntry } from "../cli.js";

export const VET_COMMANDS: CommandEntry[] = [
  {
    name: "validate",
    summary: "Check skills against the specification, and scan them for risks",
    failureCode: 2,
    load: () => import("../commands/validate.js"),
  },
  {
    name: "report",
    summary: "Write an HTML page on costs, duplicates and findings",
    load: () => import("../commands/report.js"),
  },
];

export const BUDGET_COMMANDS: CommandEntry[] = [
  {
    name: "inventory",
    summary: "Show what each agent lists at start-up, against its budget",
    load: () => import("../commands/inventory.js"),
  },
  {
    name: "slim",
    summary: "Archive just enough for each agent to fit its budget",
    load: () => import("../commands/slim.js"),
  },
  {
    name: "archive",
    summary: "Move skills out of agents' folders, or bring them back",
    failureCode: 2,
    load: () => import("../commands/archive.js"),
  },
  {
    name: "pin",
    summary: "Keep skills from being archived by slim",
    load: () => import("../commands/pin.js"),
  },
  {
    name: "organize",
    summary: "Link every skill into folders by category",
    load: () => import("../commands/organize.js"),
  },
];
