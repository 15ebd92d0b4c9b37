import type { Command } from "commander";
import { unregisterSource } from "../../catalog/sources.js";
import type { Cli } from "../cli.js";
import { examples, libraryOption, withLibrary } from "../options.js";

export function define(command: Command, { context, out }: Cli): void {
  command
    .requiredOption("--id <id>", "the source to forget; its files stay")
    .addOption(libraryOption())
    .option("--dry-run", "change nothing")
    .option("--json", "print the result as JSON")
    .addHelpText("after", examples("capfind unregister-source --id team"))
    .action(({ id, library, dryRun, json }) => {
      unregisterSource(withLibrary(context, library), id, { dryRun });
      if (json) out.json({ id, removed: !dryRun });
      else
        out.line(`${dryRun ? "Would unregister" : "Unregistered"} "${id}". Its files stay where they are.`);
    });
}
