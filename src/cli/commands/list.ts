import type { Command } from "commander";
import type { Cli } from "../cli.js";
import { printList } from "../list-output.js";
import { examples } from "../options.js";

export function define(command: Command, cli: Cli): void {
  command
    .option("--kind <kind>", "only skill, tool or plugin")
    .option("--category <category>", "only this category")
    .option("--agent <agent>", "only what lies in this agent's folders and configs")
    .option("--categories", "count each category instead")
    .option("--json", "print the list as JSON")
    .addHelpText("after", examples("capfind list --kind skill --agent claude", "capfind list --categories"))
    .action((options) => printList(cli, options));
}
