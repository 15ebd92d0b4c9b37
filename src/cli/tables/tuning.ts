import type { CommandEntry } from "../cli.js";

export const TUNING_COMMANDS: CommandEntry[] = [
  {
    name: "semantic",
    summary: "Search by meaning too, with a small local model",
    load: () => import("../commands/semantic.js"),
  },
  {
    name: "eval",
    summary: "Score your own queries against your library, and list the misses",
    load: () => import("../commands/eval.js"),
  },
];
