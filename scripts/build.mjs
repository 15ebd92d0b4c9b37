import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildQuickBundle } from "./quick-bundle.mjs";

const root = join(import.meta.dirname, "..");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

rmSync(join(root, "dist"), { recursive: true, force: true });
const tsc = join(dirname(fileURLToPath(import.meta.resolve("typescript/package.json"))), "bin", "tsc");
execFileSync(process.execPath, [tsc, "--project", root, "--noCheck"], { stdio: "inherit" });

// Node's ES module loader alone costs half of a cold search, so each command starts from one CommonJS bundle.
// That of `capfind` only chooses between the quick bundle and the modules above.
const leaveProgramUnbundled = {
  name: "leave-program-unbundled",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/program\.js$/ }, () => ({ path: "./cli/program.js", external: true }));
  },
};
const inlined = new Set(["@exodus/bytes", "porter2", "fastest-levenshtein"]);

const options = {
  absWorkingDir: root,
  bundle: true,
  minifyWhitespace: true,
  platform: "node",
  target: "node20",
  external: Object.keys(manifest.dependencies).filter((name) => !inlined.has(name)),
  define: { "import.meta.dirname": "__dirname" },
  logLevel: "warning",
};

await buildQuickBundle(options);
await build({
  ...options,
  entryPoints: { capfind: "src/cli/main.ts", "acore-semantic": "src/acore/main.ts" },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  plugins: [leaveProgramUnbundled],
});
