#!/usr/bin/env node
import { loadPrecompiled } from "../precompiled.js";

const QUICK_COMMANDS = ["hook", "search", "list"];

async function main(args: string[]): Promise<void> {
  const mayBeQuick = QUICK_COMMANDS.includes(args[0] ?? "");
  if (mayBeQuick && (await loadPrecompiled<typeof import("./quick.js")>("quick").runQuickly(args))) return;
  const { runProgram } = await import("./program.js");
  await runProgram(args);
}

void main(process.argv.slice(2));
