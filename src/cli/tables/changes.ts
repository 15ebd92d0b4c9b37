import type { CommandEntry } from "../cli.js";

export const CHANGE_COMMANDS: CommandEntry[] = [];
