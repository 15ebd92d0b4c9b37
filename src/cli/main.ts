#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

async function main(args: string[]): Promise<void> {
  const mayBeQuick = args[0] === "hook" || args[0] === "search";
  if (mayBeQuick && (await loadQuickCommands().runQuickly(args))) return;
  const { runProgram } = await import("./program.js");
  await runProgram(args);
}

/**
 * Compiling would take a sixth of a hook's time, so the build stores V8's bytecode beside the bundle.
 * Another version of V8 ignores it and compiles the source.
 */
function loadQuickCommands(): typeof import("./quick.js") {
  const filename = join(import.meta.dirname, "quick.bundle");
  const cachedData = readFileSync(`${filename}.bytecode`);
  const start = new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext();
  return start(require, import.meta.dirname, (specifier: string) => import(specifier), {});
}

void main(process.argv.slice(2));
