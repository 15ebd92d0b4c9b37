import { join } from "node:path";
import type { Finding } from "../skill/finding.js";
import { styled, type Terminal } from "./terminal.js";

const LEVEL_STYLES = { high: "red", medium: "yellow", low: "cyan", info: "dim" } as const;

/** Prints each finding with a `file:line` that editors can open. `folder` is put before each file. */
export function printFindings(terminal: Terminal, findings: readonly Finding[], folder = ""): void {
  for (const { level, code, file, line, detail, hint } of findings) {
    const place = `${join(folder, file)}:${line}`.replaceAll("\n", " ");
    terminal.line("  ", styled(LEVEL_STYLES[level], level.padEnd(7)), styled("bold", code), `  ${place}`);
    terminal.line(`         ${detail}`);
    terminal.line(`         `, styled("dim", hint));
  }
}
