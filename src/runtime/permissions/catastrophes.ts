/** A last guard against accidents under an unrestricted shell. It knows the usual spellings, not all of them. */

import { posix } from "node:path";
import { toPosix } from "../../disk/paths.js";
import { commandsWithin, type SightedCommand } from "./shell-within.js";
import type { Surroundings } from "./subject.js";

const SYSTEM_FOLDER =
  /^\/(?:bin|boot|dev|etc|lib(?:32|64)?|opt|proc|root|sbin|srv|sys|var(?:\/lib)?|usr(?:\/(?:s?bin|lib|local|share))?|System|Library|Applications|(?:home|Users)(?:\/[^/]+)?)?$/;
const DISK = /^(?:of=)?\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/)/;
const DISK_WRITER = /^(?:mkfs(?:\..+)?|mke2fs|mkswap|wipefs|shred|blkdiscard|tee)$/;
const POWER_OFF = /^(?:shutdown|reboot|halt|poweroff)$/;
const FORK_BOMB = /([\w:]{1,32})\(\)\{\1\|\1&;?\}/;
const HOME = /^(?:~|\$HOME|\$\{HOME(?::\?)?\})(?=\/|$)/;

/** What the line would destroy, if it is recognised as catastrophic. */
export function catastropheIn(line: string, around: Surroundings): string | undefined {
  const commands = commandsWithin(line);
  if (FORK_BOMB.test(line.replace(/\s/g, ""))) return "start processes without end";
  const home = toPosix(around.home);
  let folder = toPosix(around.workspace);
  const locate = (word: string) =>
    posix.resolve(
      folder,
      word.replace(HOME, () => home),
    );
  const isVital = (word: string) => {
    const path = locate(word.replace(/^~\w+/, "/home/user").replace(/(^|\/)\.?\*\/?$/, "$1."));
    return word !== "" && (SYSTEM_FOLDER.test(path) || `${home}/`.startsWith(`${path}/`));
  };
  for (const command of commands) {
    const [program, target] = command.words;
    if (program === "cd") folder = locate(target ?? "~");
    const harm = harmOf(command, isVital);
    if (harm) return harm;
  }
  return undefined;
}

function harmOf({ words, outputs }: SightedCommand, isVital: (path: string) => boolean): string | undefined {
  const [program = "", ...args] = words;
  if (wipedBy(program, args).some(isVital)) return "wipe the root, a home or a system folder";
  if ([...outputs, ...overwrittenBy(program, args)].some((path) => DISK.test(path)))
    return "overwrite a disk";
  if (program === "killall5" || (program === "kill" && args.slice(1).includes("-1")))
    return "kill every process";
  return powersOff(program, args) ? "power off the machine" : undefined;
}

function wipedBy(program: string, args: string[]): string[] {
  const operands = args.filter((word) => !word.startsWith("-"));
  const isRecursive = args.some((word) => /^-[a-zA-Z]{0,16}[rR]|^--rec/.test(word));
  if (["rm", "chmod", "chown", "chgrp"].includes(program) && isRecursive) return operands;
  const isFiltered = args.some((word) => /^-(?:i?name|i?path|i?regex|[acm]time|[acm]min|empty)$/.test(word));
  const deletes = args.includes("-delete") || args.includes("rm");
  return program === "find" && deletes && !isFiltered ? operands : [];
}

function overwrittenBy(program: string, args: string[]): string[] {
  if (program === "dd") return args.filter((word) => word.startsWith("of="));
  if (program === "cp") return args.slice(-1);
  return DISK_WRITER.test(program) ? args : [];
}

function powersOff(program: string, args: string[]): boolean {
  if (program === "systemctl") return POWER_OFF.test(args.find((word) => !word.startsWith("-")) ?? "");
  if (program === "init" || program === "telinit") return args[0] === "0" || args[0] === "6";
  return POWER_OFF.test(program);
}
