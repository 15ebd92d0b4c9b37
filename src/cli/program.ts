import { Command, CommanderError } from "commander";
import { packageVersion } from "../package-info.js";
import { type CommandEntry, createCli, reportFailure } from "./cli.js";
import { examples } from "./options.js";
import { CHANGE_COMMANDS } from "./tables/changes.js";
import { CONNECT_COMMANDS } from "./tables/connect.js";
import { FIND_COMMANDS, SOURCE_COMMANDS } from "./tables/find.js";
import { INSTALL_COMMANDS } from "./tables/install.js";
import { RUNTIME_COMMANDS } from "./tables/runtime.js";
import { TUNING_COMMANDS } from "./tables/tuning.js";
import { BUDGET_COMMANDS, VET_COMMANDS } from "./tables/vet.js";

const GROUPS: Record<string, CommandEntry[]> = {
  "Find:": FIND_COMMANDS,
  "Connect agents:": CONNECT_COMMANDS,
  "Install:": INSTALL_COMMANDS,
  "Vet:": [...VET_COMMANDS, ...RUNTIME_COMMANDS],
  "Change and repair:": CHANGE_COMMANDS,
  "Shrink what agents load:": BUDGET_COMMANDS,
  "Keep the index:": [...SOURCE_COMMANDS, ...TUNING_COMMANDS],
};

export async function runProgram(args: string[]): Promise<void> {
  const cli = createCli();
  const program = new Command("capfind")
    .description("Search, load, vet and manage agent skills and MCP servers from one local index.")
    .version(packageVersion(), "-v, --version")
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride()
    .addHelpText("after", examples('capfind search "review a pull request"', "capfind add --all"));
  const wanted = args[0] === "help" ? args[1] : args[0];
  let chosen: CommandEntry | undefined;
  for (const [heading, entries] of Object.entries(GROUPS)) {
    for (const entry of entries) {
      const command = program.command(entry.name).description(entry.summary).helpGroup(heading);
      if (entry.alias) command.alias(entry.alias);
      if (wanted === undefined || (wanted !== entry.name && wanted !== entry.alias)) continue;
      chosen = entry;
      (await entry.load()).define(command, cli);
    }
  }
  program.command("version", { hidden: true }).action(() => cli.out.line(packageVersion()));
  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode && (chosen?.failureCode ?? 1);
    else reportFailure(cli, error, chosen?.failureCode);
  }
}
