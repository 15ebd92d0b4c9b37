// Turns the compiled modules in build/ into the files in dist/. Every library but SQLite and the users' SDKs goes inside.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import v8 from "node:v8";
import { build } from "esbuild";

export const root = join(import.meta.dirname, "..");
const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const SQLITE = "@photostructure/sqlite";
const PACKAGE_NAME = /^(?:@[^/]+\/)?[^/]+/;

const bundledPackages = new Set();
/** The specifiers that precompiled bundles load only when they need them. */
const lateImports = new Set();

async function bundle(options) {
  const result = await build({
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20",
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    // The CommonJS build of jsonc-parser cannot be bundled.
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  for (const input of Object.keys(result.metafile.inputs)) {
    const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) bundledPackages.add(folder.replace(/^[\w-]+:/, ""));
  }
  return result;
}

/** The libraries and the full command line, in pieces that load when they are needed. */
export function bundleModules(entries) {
  return bundle({
    entryPoints: [
      ...entries.map((entry) => ({ in: `build/${entry}.js`, out: entry })),
      // Beside the pieces, since it is started from whichever holds segment-thread.ts.
      { in: "build/search/segment-worker.js", out: "segment-worker" },
    ],
    outdir: "dist",
    format: "esm",
    splitting: true,
    // The precompiled bundles need it too, and it is too large to ship twice.
    plugins: [loadLate((name) => name === "gpt-tokenizer")],
    // Bundled CommonJS libraries require Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
}

/** The two commands, as CommonJS: Node's ES module loader alone costs half of a cold search. */
export function bundleLaunchers(entryPoints) {
  const leaveProgramOut = plugin((bundler) =>
    bundler.onResolve({ filter: /^\.\/program\.js$/ }, () => ({ path: "./cli/program.js", external: true })),
  );
  return bundle({
    entryPoints,
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.dirname": "__dirname" },
    plugins: [leaveProgramOut],
  });
}

/** One function and its bytecode, which src/precompiled.ts loads. Libraries that are not `inlined` come from dist/late. */
export function precompile(name, { entry, inlined }, plugins) {
  return writePrecompiled(name, { entryPoints: [`build/${entry}.js`] }, inlined, plugins);
}

/** Loading bytecode takes time in proportion to its size, so what these import dynamically goes into one more bundle. */
export async function precompileLean(entries, inlined) {
  const rest = new Set();
  for (const [name, entry] of Object.entries(entries))
    await precompile(name, { entry, inlined }, [shareErrors, deferTo("rest", rest)]);
  const loaders = [...rest].map((path) => `"${path}": () => require("./${path}")`);
  const stdin = { contents: `module.exports = {${loaders}};`, resolveDir: join(root, "build") };
  await writePrecompiled("rest", { stdin }, inlined, [shareErrors]);
}

async function writePrecompiled(name, input, inlined, plugins = []) {
  const { bytecodeName, compile } = await import("../build/precompiled.js");
  const { outputFiles } = await bundle({
    ...input,
    format: "cjs",
    define: { "import.meta.dirname": "__dirname" },
    // A script that comes from bytecode cannot import, but it can require.
    supported: { "dynamic-import": false },
    write: false,
    plugins: [
      ...plugins,
      loadSqliteAddonDirectly,
      dropUnusedJsonFormatter,
      loadLate((name) => !inlined.includes(name)),
    ],
  });
  const code = `(function (require, __dirname, module) {${inAscii(outputFiles[0].text)}\nreturn module.exports;})`;
  const source = `//${name}-${createHash("sha256").update(code).digest("hex").slice(0, 16)}\n${code}`;
  const filename = join(root, "dist", `${name}.bundle`);
  writeFileSync(filename, source);
  writeFileSync(join(root, "dist", bytecodeName(source)), compile(source, filename, v8));
}

/** One file for each package, so that its entry points share their classes. */
export async function bundleLateImports() {
  for (const name of new Set(Array.from(lateImports, packageOf))) {
    const loaders = [...lateImports]
      .filter((specifier) => packageOf(specifier) === name)
      .map((specifier) => `exports["${specifier}"] = () => require("${specifier}");`);
    await bundle({
      stdin: { contents: loaders.join("\n"), resolveDir: root },
      outfile: join("dist", lateFile(name)),
      minifyIdentifiers: true,
      keepNames: true,
    });
  }
}

export function writeBundledLicences() {
  const notices = [...bundledPackages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
    const file = readdirSync(join(root, folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${file ? readFileSync(join(root, folder, file), "utf8") : license}`;
  });
  writeFileSync(join(root, "dist", "BUNDLED-LICENSES.txt"), notices.join("\n\n"));
}

const plugin = (setup) => ({ name: "capfind", setup });
/** esbuild leaves regular expressions as they are, and one wide character doubles the size of the source in memory. */
const inAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}`);
/** The start of an expression that all bundles in one process share the value of. */
const once = (name) => `globalThis[Symbol.for("capfind.${name}")] ??=`;
const packageOf = (specifier) => PACKAGE_NAME.exec(specifier)[0];
const lateFile = (name) => `late/${name.replace("@", "").replace("/", "-")}.cjs`;

function deferTo(bundleName, modules) {
  return plugin((bundler) => {
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      if (kind !== "dynamic-import") return undefined;
      return {
        path: relative(join(root, "build"), join(resolveDir, path)).replaceAll("\\", "/"),
        namespace: "rest",
      };
    });
    bundler.onResolve({ filter: /^#/, namespace: "rest" }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: "rest" }, ({ path }) => {
      modules.add(path);
      return { contents: `module.exports = require("#${bundleName}")["${path}"]();` };
    });
  });
}

// A lean bundle and the rest each have their own copy of what both use. Errors are told by their class, so that is shared.
const shareErrors = plugin((bundler) => {
  const file = join(root, "build", "errors.js");
  bundler.onResolve({ filter: /\/errors\.js$/ }, ({ path, resolveDir, namespace }) =>
    namespace === "file" && join(resolveDir, path) === file
      ? { path: "errors", namespace: "shared" }
      : undefined,
  );
  bundler.onLoad({ filter: /./, namespace: "shared" }, () => ({
    resolveDir: dirname(file),
    contents: `module.exports = ${once("errors")} require("./errors.js");`,
  }));
});

function loadLate(isLate) {
  return plugin((bundler) => {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, importer, kind }) => {
      const isOurs = importer.startsWith(join(root, "build"));
      if (kind === "entry-point" || !isOurs || path.startsWith("node:")) return undefined;
      return isLate(packageOf(path)) ? { path, namespace: "late" } : undefined;
    });
    bundler.onResolve({ filter: /^\.\/late\// }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: "late" }, ({ path }) => {
      lateImports.add(path);
      return { contents: `module.exports = require("./${lateFile(packageOf(path))}")["${path}"]();` };
    });
  });
}

// Resolving the package and loading its wrapper, which only adds what capfind never calls, takes 6 ms.
// Looking for the right build takes 2 ms more, so the usual one is tried first.
const loadSqliteAddonDirectly = plugin((bundler) => {
  bundler.onResolve({ filter: /^@photostructure\/sqlite$/ }, () => ({ path: SQLITE, namespace: "addon" }));
  bundler.onLoad({ filter: /./, namespace: "addon" }, () => ({
    resolveDir: dirname(fileURLToPath(import.meta.resolve(SQLITE))),
    contents: `
      module.exports = ${once("sqlite")} load();
      function load() {
        const folders = require.resolve.paths("${SQLITE}").map((folder) => folder + "/${SQLITE}");
        const folder = folders.find(require("node:fs").existsSync);
        try {
          const [addon, build] = [{ exports: {} }, process.platform + "-" + process.arch];
          process.dlopen(addon, require("node:path").toNamespacedPath(folder + "/prebuilds/" + build + "/@photostructure+sqlite.glibc.node"));
          return addon.exports;
        } catch {
          return require("node-gyp-build/node-gyp-build.js")(folder);
        }
      }`,
  }));
});

// jsonc-parser fills its formatter's tables as it loads, whether or not anything formats.
const dropUnusedJsonFormatter = plugin((bundler) =>
  bundler.onResolve(
    { filter: /^\.\/(?:impl\/)?(?:string-intern|format|edit)(?:\.js)?$/ },
    ({ path, resolveDir }) =>
      resolveDir.includes("jsonc-parser")
        ? { path: join(resolveDir, path.replace(/(\.js)?$/, ".js")), sideEffects: false }
        : undefined,
  ),
);
