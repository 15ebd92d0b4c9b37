/** Looks for every command that a line might run. It serves denials only, so it may guess but must not give up. */

import { posix } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { SHELL_CODE_FLAG, SHELLS } from "./shell-pattern.js";
import { Unprovable } from "./subject.js";

export interface SightedCommand {
  /** Without wrappers, and with the program cut to its base name. */
  words: string[];
  outputs: string[];
}

const MAX_SCRIPT_LENGTH = 256 * 1024;
/** Well short of the depth at which the parser stops reading. */
const MAX_SYNTAX_DEPTH = 100;
const MAX_NESTING = 8;
const MAX_WRAPPERS = 32;
const SPLIT_OPTION = /^(?:-S|--split-string=?)/;

/** Programs that run their arguments, each with its options that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ["sudo", ["-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"]],
  ["doas", ["-u", "-C"]],
  ["env", ["-u", "-C", "--unset", "--chdir"]],
  ["timeout", ["-s", "-k", "--signal", "--kill-after"]],
  ["xargs", ["-I", "-d", "-a", "-E"]],
  ["exec", ["-a"]],
  ...["nice", "ionice", "nohup", "setsid", "stdbuf", "time", "command", "builtin", "busybox"].map(
    (name): [string, string[]] => [name, []],
  ),
]);

export function commandsWithin(line: string, nesting = 0): SightedCommand[] {
  if (line.length > MAX_SCRIPT_LENGTH) throw new Unprovable("the command is longer than 256 KiB");
  if (nesting > MAX_NESTING) throw new Unprovable(`the command nests shells over ${MAX_NESTING} deep`);
  // The parser reads a line again for each level of nesting, which can take it many seconds.
  if (parenthesisDepth(line) > MAX_SYNTAX_DEPTH) throw new Unprovable("the command nests too deeply");
  const found: SightedCommand[][] = [];
  const visit = (node: SyntaxNode, depth: number): void => {
    if (depth > MAX_SYNTAX_DEPTH) throw new Unprovable("the command nests too deeply");
    if (node.type === "Redirect" && node.target && node.operator.includes(">")) {
      found.push([{ words: [], outputs: [node.target.value] }]);
    }
    if (node.type === "Command") found.push(sight(node, nesting));
    forEachChild(node, (child) => visit(child, depth + 1));
  };
  visit(parse(line), 0);
  return found.flat();
}

function parenthesisDepth(line: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [mark] of line.matchAll(/[()]/g)) {
    depth = mark === "(" ? depth + 1 : Math.max(0, depth - 1);
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

function sight(command: Command, nesting: number): SightedCommand[] {
  const args = command.args.map((argument) => (argument.type === "Word" ? argument.value : argument.text));
  const words = command.name ? unwrap([command.name.value, ...args]) : [];
  const nested = scriptsOf(words, command).flatMap((script) => commandsWithin(script, nesting + 1));
  return [{ words, outputs: [] }, ...nested];
}

function unwrap([path = "", ...args]: string[], wrappers = 0): string[] {
  if (wrappers > MAX_WRAPPERS) throw new Unprovable(`the command has over ${MAX_WRAPPERS} wrappers`);
  const program = posix.basename(path);
  const takesValue = WRAPPERS.get(program);
  if (!takesValue || (program === "command" && /^-[vV]/.test(args[0] ?? ""))) return [program, ...args];
  const splitAt = program === "env" ? args.findIndex((word) => SPLIT_OPTION.test(word)) : -1;
  if (splitAt >= 0) return ["eval", args.slice(splitAt).join(" ").replace(SPLIT_OPTION, "")];
  const start = args.findIndex(
    (word, index) => !/^-|^\w+=|^[\d.]+[smhd]?$/.test(word) && !takesValue.includes(args[index - 1] ?? ""),
  );
  return start < 0 ? [program, ...args] : unwrap(args.slice(start), wrappers + 1);
}

function scriptsOf([program = "", ...args]: string[], { redirects }: Command): string[] {
  if (program === "eval") return [args.join(" ")];
  if (!SHELLS.has(program) && program !== "su") return [];
  const flag = args.findIndex((word) => SHELL_CODE_FLAG.test(word));
  if (flag >= 0) return args.slice(flag + 1).filter((word) => !word.startsWith("-"));
  return redirects.flatMap((redirect) => {
    if (redirect.type === "HereDoc") return [redirect.body.text];
    return redirect.type === "HereString" && redirect.target ? [redirect.target.value] : [];
  });
}
