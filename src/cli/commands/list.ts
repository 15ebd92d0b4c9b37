import type { Command } from "commander";
import { groupBy } from "../../collections.js";
import { type ListedCapability, list } from "../../finder/list.js";
import { clip, compareText, plural } from "../../text.js";
import { type Cli, printDiagnostics } from "../cli.js";
import { examples } from "../options.js";
import { type Span, styled } from "../terminal.js";

export function define(command: Command, { catalog, out, err }: Cli): void {
  command
    .option("--kind <kind>", "only skill, tool or plugin")
    .option("--category <category>", "only this category")
    .option("--agent <agent>", "only what lies in this agent's folders and configs")
    .option("--categories", "count each category instead")
    .option("--json", "print the list as JSON")
    .addHelpText("after", examples("capfind list --kind skill --agent claude", "capfind list --categories"))
    .action(async ({ json, categories, ...filters }) => {
      const rows = await list(catalog, filters);
      const diagnostics = await catalog.read((view) => view.diagnostics());
      printDiagnostics(
        err,
        diagnostics.filter(({ level }) => level === "error"),
      );
      if (categories) {
        const counts = countCategories(rows);
        return json
          ? out.json(counts)
          : out.table(counts.map(({ category, count }) => [category, String(count)]));
      }
      if (json) return out.json(rows);
      out.table(rows.map(tableRow));
      const totals = Array.from(
        groupBy(rows, ({ type }) => type),
        ([type, group]) => plural(group.length, type),
      );
      err.line(styled("dim", totals.join(", ") || "Nothing matches."));
    });
}

function tableRow({ id, type, name, description, blocked }: ListedCapability): Span[] {
  const summary = clip(type === "skill" ? description : `${name}: ${description}`, 120);
  return [styled("cyan", id), blocked ? styled("red", "blocked") : styled("dim", summary)];
}

function countCategories(rows: ListedCapability[]) {
  const groups = groupBy(rows, ({ category }) => category);
  return Array.from(groups, ([category, { length }]) => ({ category, count: length })).sort((a, b) =>
    compareText(a.category, b.category),
  );
}
