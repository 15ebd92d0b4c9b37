#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const QUICK_COMMANDS = ["hook", "search", "list"];

async function main(args: string[]): Promise<void> {
  if (QUICK_COMMANDS.includes(args[0] ?? "") && (await loadQuickCommands().runQuickly(args))) return;
  const { runProgram } = await import("./program.js");
  await runProgram(args);
}

/**
 * Compiling would take a sixth of a hook's time, so the build stores V8's bytecode beside the bundle.
 * Bytecode is not portable: any Node but the one that built it compiles the source.
 */
function loadQuickCommands(): typeof import("./quick.js") {
  const filename = join(import.meta.dirname, "quick.bundle");
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const start = new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext();
  return start(require, import.meta.dirname, (specifier: string) => import(specifier), {});
}

void main(process.argv.slice(2));
