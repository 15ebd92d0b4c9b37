import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/**
 * Loads a bundle that `scripts/precompile.mjs` made, from a command's CommonJS launcher.
 *
 * Compiling would take a sixth of a hook's time, so V8's bytecode is stored beside the bundle.
 * Bytecode is not portable: any Node but the one that built it compiles the source.
 */
export function loadPrecompiled<Module>(name: string): Module {
  const filename = join(import.meta.dirname, `${name}.bundle`);
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const start = new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext();
  return start(require, import.meta.dirname, {});
}
