import type { Command } from "commander";
import { collectReport } from "../../budget/report/collect.js";
import { renderReport } from "../../budget/report/page.js";
import { plural } from "../../text.js";
import type { Cli } from "../cli.js";
import { examples } from "../options.js";
import { writeOutput } from "../output-file.js";

export function define(command: Command, { catalog, context, out, err }: Cli): void {
  command
    .option("--output <file>", "where to write the page", "capfind-report.html")
    .option("--json", "print the library's table as JSON, and write no page")
    .addHelpText("after", examples("capfind report --output ~/skills.html"))
    .action(async ({ output, json }) => {
      const report = await collectReport(catalog, err.progress("Checking"));
      if (json) return out.json({ skills: report.skills });
      const path = writeOutput(context, output, renderReport(report));
      out.line(
        `Wrote ${path}: ${plural(report.skills.length, "skill")}, ${plural(report.agents.length, "agent")}.`,
      );
    });
}
