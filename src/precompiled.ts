/** Compiling would take a sixth of a hook's time, so what must start quickly runs from V8's stored bytecode. */

import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as V8 from "node:v8";
import { Script } from "node:vm";
import { systemCode } from "./errors.js";

/** Loads a bundle that `scripts/bundle.mjs` made, from a command's CommonJS launcher. One bundle requires another as `#name`. */
export function loadPrecompiled<Module>(name: string): Module {
  const filename = join(import.meta.dirname, `${name}.bundle`);
  const source = readFileSync(filename, "latin1");
  const script = new Script(source, { filename, cachedData: bytecodeOf(source, filename) });
  return script.runInThisContext()(remembering(require), import.meta.dirname, {});
}

/** Each of a bundle's modules asks for Node's own again, and going through the loader every time adds up. */
function remembering(load: NodeJS.Require): NodeJS.Require {
  const loaded: Record<string, unknown> = {};
  const bundleOrModule = (name: string) =>
    name.startsWith("#") ? loadPrecompiled(name.slice(1)) : load(name);
  return Object.assign((name: string) => (loaded[name] ??= bundleOrModule(name)), load);
}

/** Bytecode fits one source and one Node. V8 compares only the source's length, so its first line is its digest. */
export function bytecodeName(source: string): string {
  const digest = source.slice("//".length, source.indexOf("\n"));
  return `${digest}-${process.version}-${process.platform}-${process.arch}.bytecode`;
}

export function compile(source: string, filename: string, { setFlagsFromString }: typeof V8): Buffer {
  // V8 compiles a function when it is first called, unless told otherwise. The flag is part of what it checks.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** A build has bytecode for the Node that made it. Any other Node makes its own at first use, if it can store it. */
function bytecodeOf(source: string, filename: string): Buffer | undefined {
  const built = join(import.meta.dirname, bytecodeName(source));
  if (existsSync(built)) return readFileSync(built);
  try {
    const folder = privateFolder();
    if (!folder) return undefined;
    const path = join(folder, bytecodeName(source));
    if (!existsSync(path)) store(path, compile(source, filename, require("node:v8")));
    return readFileSync(path);
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    return undefined;
  }
}

/** Bytecode is run unchecked, so it is kept only where no other user can write. The package's folder may be root's. */
function privateFolder(): string | undefined {
  const user = process.geteuid?.();
  const folder = join(process.getBuiltinModule("node:os").tmpdir(), `capfind-bytecode-${user ?? "cache"}`);
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = lstatSync(folder);
  // Windows has no user IDs, and gives each user a temporary folder of their own.
  return user === undefined || (uid === user && (mode & 0o077) === 0) ? folder : undefined;
}

function store(path: string, bytecode: Buffer): void {
  const unfinished = `${path}.${process.pid}`;
  try {
    writeFileSync(unfinished, bytecode, { flush: true });
    renameSync(unfinished, path);
  } finally {
    rmSync(unfinished, { force: true });
  }
}
