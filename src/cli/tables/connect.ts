import type { CommandEntry } from "../cli.js";

export const CONNECT_COMMANDS: CommandEntry[] = [];
