import { availableParallelism, cpus } from "node:os";

/** Prints a titled Markdown table, aligned so that it also reads well in a terminal. */
export function printTable(title: string, header: string[], rows: (string | number)[][]): void {
  const cells = [header, ...rows.map((row) => row.map(String))];
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column]?.length ?? 0)));
  const rule = widths.map((width) => "-".repeat(width));
  const lines = cells
    .toSpliced(1, 0, rule)
    .map((row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

export function percent(share: number): string {
  return (100 * share).toFixed(1);
}

export function describeMachine(): string {
  return `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${process.platform}, Node ${process.version}`;
}
