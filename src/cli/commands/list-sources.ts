import type { Command } from "commander";
import { listSources } from "../../catalog/sources.js";
import type { Cli } from "../cli.js";
import { examples, libraryOption, withLibrary } from "../options.js";
import { styled } from "../terminal.js";

export function define(command: Command, { context, out, err }: Cli): void {
  command
    .addOption(libraryOption())
    .option("--json", "print the sources as JSON")
    .addHelpText("after", examples("capfind list-sources --json"))
    .action(({ library, json }) => {
      const sources = listSources(withLibrary(context, library));
      if (json) return out.json(sources);
      if (sources.length === 0)
        return err.line("No sources are registered. Add one with `capfind register-source`.");
      out.table(
        sources.map(({ id, priority, trust, path }) => [
          styled("cyan", id),
          `priority ${priority}`,
          trust,
          path,
        ]),
      );
    });
}
