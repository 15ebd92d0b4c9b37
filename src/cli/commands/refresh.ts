import { type Command, InvalidArgumentError } from "commander";
import type { RefreshReport } from "../../catalog/refresh.js";
import { plural } from "../../text.js";
import { type Cli, printDiagnostics } from "../cli.js";
import { examples } from "../options.js";
import { styled } from "../terminal.js";

const SHOWN_DIAGNOSTICS = 10;
/** What `--if-stale` means without a number. */
const DEFAULT_STALE_HOURS = "12";

export function define(command: Command, cli: Cli): void {
  const ifStale = command
    .createOption(
      "--if-stale [hours]",
      "skip the walk if the last is younger than this and no root or config has moved",
    )
    .preset(DEFAULT_STALE_HOURS)
    .argParser(hours);
  command
    .addOption(ifStale)
    .option("--quiet", "print nothing but errors")
    .option("--json", "print the report as JSON, as a pipe always gets it")
    .addHelpText("after", examples("capfind refresh", "capfind refresh --if-stale 24 --quiet"))
    .action(async ({ ifStale, quiet, json }) => {
      const report = await cli.catalog.refresh({ ifStaleHours: ifStale });
      if (quiet) return;
      if (json || !cli.out.isInteractive) cli.out.json(report);
      else printReport(cli, report);
    });
}

function hours(value: string): number {
  if (!/^\d*\.?\d+$/.test(value))
    throw new InvalidArgumentError("Give a number of hours, such as 12 or 0.5.");
  return Number(value);
}

function printReport({ out }: Cli, { by_type, copies, changed, diagnostics }: RefreshReport): void {
  const gravestFirst = diagnostics.toSorted(
    (a, b) => Number(b.level === "error") - Number(a.level === "error"),
  );
  printDiagnostics(out, gravestFirst.slice(0, SHOWN_DIAGNOSTICS));
  if (diagnostics.length > SHOWN_DIAGNOSTICS) {
    out.line(
      styled(
        "dim",
        `…and ${diagnostics.length - SHOWN_DIAGNOSTICS} more; \`capfind doctor\` lists them all.`,
      ),
    );
  }
  const counts = Object.entries(by_type).map(([kind, count]) => plural(count, kind));
  const besides = copies > 0 ? ` (and ${plural(copies, "duplicate")})` : "";
  out.line(styled("green", changed ? "Indexed " : "Up to date: "), `${counts.join(", ")}${besides}.`);
}
