import type { CommandEntry } from "../cli.js";

export const INSTALL_COMMANDS: CommandEntry[] = [];
