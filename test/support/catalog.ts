import { onTestFinished } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { createContext } from "../../src/context.js";

/** The index of a sandbox, in this process. */
export function openCatalog(box, { env = {}, cwd = box.project } = {}) {
  const catalog = new Catalog(createContext({ env: { ...box.env, ...env }, cwd }));
  onTestFinished(() => catalog.close());
  return catalog;
}

/** The records of one kind, less the skills that ship with the package. */
export function recordsOf(catalog, kind = "skill") {
  return catalog.read((view) => view.all(kind).filter(({ source }) => source !== "shipped"));
}

export async function idsOf(catalog) {
  return (await recordsOf(catalog)).map(({ id }) => id).sort();
}

export function diagnosticsOf(catalog) {
  return catalog.read((view) => view.diagnostics());
}
