import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** This file is one level below the root in `src`, in `dist` and in the bundles. */
export const PACKAGE_ROOT = dirname(import.meta.dirname);

export const SHIPPED_SKILLS = join(PACKAGE_ROOT, "skills");

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;
}
