import { realpathSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../disk/paths.js";
import { ifPresent } from "../disk/read.js";
import { type Diagnostic, skipped } from "../errors.js";

/** The path of a part of a workspace or AgentDir, if it exists and is not linked in from outside. */
export function ownPart(folder: string, name: string, diagnostics: Diagnostic[]): string | undefined {
  const path = join(folder, name);
  try {
    const real = ifPresent(() => realpathSync.native(path));
    if (real === undefined) return undefined;
    if (isInside(realpathSync.native(folder), real)) return path;
    const detail = `Skipped: the link leads out of ${folder}.`;
    diagnostics.push({
      level: "warning",
      code: "LINK_LEAVES_ROOT",
      path,
      detail,
      hint: "Copy its target here.",
    });
  } catch (error) {
    diagnostics.push(skipped(path, error));
  }
  return undefined;
}
