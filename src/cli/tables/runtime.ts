import type { CommandEntry } from "../cli.js";

export const RUNTIME_COMMANDS: CommandEntry[] = [
  {
    name: "can",
    summary: "Test whether a skill's allowed-tools permit a call",
    load: () => import("../commands/can.js"),
  },
];
