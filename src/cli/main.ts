#!/usr/bin/env node
import { createCli, reportFailure } from "./cli.js";
import { quickSearch } from "./search-output.js";
import { Terminal } from "./terminal.js";

/** A prompt hook and a well-formed search skip loading the argument parser and the rest of the program. */
async function main(args: string[]): Promise<void> {
  if (args[0] === "hook") {
    const { answerHook } = await import("../routing/hook.js");
    return new Terminal(1, process.env).line(JSON.stringify(answerHook(args.slice(1))));
  }
  const cli = createCli();
  try {
    if (args[0] === "search" && (await quickSearch(cli, args.slice(1)))) return;
  } catch (error) {
    return reportFailure(cli, error);
  }
  const { runProgram } = await import("./program.js");
  await runProgram(args);
}

void main(process.argv.slice(2));
