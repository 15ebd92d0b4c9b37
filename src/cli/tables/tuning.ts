import type { CommandEntry } from "../cli.js";

export const TUNING_COMMANDS: CommandEntry[] = [];
