import type { CommandEntry } from "../cli.js";

export const CONNECT_COMMANDS: CommandEntry[] = [
  {
    name: "add",
    alias: "setup",
    summary: "Register the finder with your agents",
    load: () => import("../commands/add.js"),
  },
  {
    name: "remove",
    summary: "Take the finder out of your agents",
    load: () => import("../commands/remove.js"),
  },
  {
    name: "auto",
    summary: "Have agents look for skills by themselves",
    load: () => import("../commands/auto.js"),
  },
];
