import { answerHook } from "../routing/hook.js";
import { createCli, reportFailure } from "./cli.js";
import { quickSearch } from "./search-output.js";
import { Terminal } from "./terminal.js";

/** Runs a prompt hook or a well-formed search without the argument parser. Tells whether it did. */
export async function runQuickly([command, ...args]: string[]): Promise<boolean> {
  if (command === "hook") {
    new Terminal(1, process.env).line(JSON.stringify(answerHook(args)));
    return true;
  }
  const cli = createCli();
  try {
    return await quickSearch(cli, args);
  } catch (error) {
    reportFailure(cli, error);
    return true;
  }
}
