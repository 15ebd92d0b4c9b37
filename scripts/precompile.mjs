// Builds code that must start quickly into one function, with its bytecode. src/precompiled.ts loads both.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

const SQLITE = "@photostructure/sqlite";

// Resolving the package and loading its wrapper, which only adds what capfind never calls, takes 6 ms.
const loadSqliteAddonDirectly = {
  name: "load-sqlite-addon-directly",
  setup(bundler) {
    bundler.onResolve({ filter: /^@photostructure\/sqlite$/ }, () => ({ path: SQLITE, namespace: "addon" }));
    bundler.onLoad({ filter: /./, namespace: "addon" }, () => ({
      resolveDir: dirname(fileURLToPath(import.meta.resolve(SQLITE))),
      contents: `
        const folders = require.resolve.paths("${SQLITE}").map((folder) => folder + "/${SQLITE}");
        const folder = folders.find(require("node:fs").existsSync);
        module.exports = require("node-gyp-build/node-gyp-build.js")(folder);`,
    }));
  },
};

export async function precompile(name, options) {
  const { outputFiles } = await build({
    ...options,
    format: "cjs",
    // A script that comes from bytecode cannot import, but it can require.
    supported: { "dynamic-import": false },
    write: false,
    plugins: [loadSqliteAddonDirectly],
  });
  const source = `(function (require, __dirname, module) {${outputFiles[0].text}\nreturn module.exports;})`;
  const filename = join(options.absWorkingDir, "dist", `${name}.bundle`);
  // V8 compiles a function when it is first called, unless told otherwise. The flag is part of what it checks.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  writeFileSync(filename, source);
  writeFileSync(
    `${filename}.${process.version}-${process.platform}-${process.arch}`,
    script.createCachedData(),
  );
}
