import type { CommandEntry } from "../cli.js";

export const VET_COMMANDS: CommandEntry[] = [];

export const BUDGET_COMMANDS: CommandEntry[] = [];
