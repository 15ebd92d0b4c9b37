import { CapfindError } from "../errors.js";
import type { Cli } from "./cli.js";
import { printable } from "./terminal.js";

export function canAsk({ out }: Cli): boolean {
  return out.isInteractive && process.stdin.isTTY === true;
}

/** Returns once the user agrees. Without a terminal only `--yes` can. */
export async function confirm(cli: Cli, question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!canAsk(cli))
    throw new CapfindError("CONFIRMATION_NEEDED", question, "Repeat the command with --yes to agree.");
  const prompts = await import("@clack/prompts");
  if ((await prompts.confirm({ message: printable(question), initialValue: false })) !== true) {
    throw new CapfindError("CANCELLED", "Cancelled.", "Nothing was changed.");
  }
}
