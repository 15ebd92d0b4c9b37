import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createContext } from "../../src/context.js";

export const REPOSITORY = join(import.meta.dirname, "..", "..");
export const CAPFIND = join(REPOSITORY, "dist", "capfind.cjs");
export const CASES = join(REPOSITORY, "test", "cases");

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "capfind-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

export function linkFolder(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, "junction");
}

export function copyCase(name, destination) {
  cpSync(join(CASES, name), destination, { recursive: true });
}

export function skillText(name, description, body = "Follow these steps.") {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;
}

/** Runs a Node script to its end. */
export function runNode(args, { input = "", ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, args, options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    child.on("error", reject).on("close", (status, signal) => resolve({ status, signal, ...output }));
    // A command that reads no input may have closed the pipe already.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** A throwaway home holding `files`, an empty project beside it, and the built command pointed at both. */
export function sandbox(files = {}) {
  const root = tempFolder();
  const home = join(root, "home");
  const project = join(root, "project");
  for (const folder of [home, join(project, ".git"), join(root, "tmp")])
    mkdirSync(folder, { recursive: true });
  writeFiles(home, files);
  const env = {
    HOME: home,
    USERPROFILE: home,
    TMPDIR: join(root, "tmp"),
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
  };
  const context = createContext({ env, cwd: project });
  const run = (args, options = {}) =>
    runNode([CAPFIND, ...args], { cwd: project, ...options, env: { ...env, ...options.env } });
  const json = async (args, options = {}) => {
    const result = await run([...args, "--json"], options);
    if (result.status !== 0) throw new Error(`capfind ${args.join(" ")} failed: ${result.stderr}`);
    return JSON.parse(result.stdout);
  };
  return { root, home, project, library: context.library, env, context, run, json };
}
