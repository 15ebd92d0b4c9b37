#!/usr/bin/env node
import { createCli, reportFailure } from "./cli.js";
import { quickSearch } from "./search-output.js";

/** A well-formed search skips loading the argument parser and the rest of the program. */
async function main(args: string[]): Promise<void> {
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
