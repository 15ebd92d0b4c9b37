/** Reads the two lock files of `npx skills`. Neither is ever written. */

import { dirname, join, posix } from "node:path";
import type { Scope } from "../activation/destination.js";
import { folderFromEnvironment } from "../agents/clients.js";
import { projectRoot } from "../agents/project.js";
import { type Context, resolvePath } from "../context.js";
import * as shape from "../disk/shape.js";
import { readState } from "../disk/state-file.js";
import { CapfindError } from "../errors.js";
import type { Source } from "./sources/source.js";
import { parseSpelling } from "./sources/spelling.js";

const ENTRY = shape.object({
  source: shape.string,
  sourceType: shape.string,
  sourceUrl: shape.optional(shape.string),
  ref: shape.optional(shape.string),
  skillPath: shape.optional(shape.string),
  computedHash: shape.optional(shape.string),
  skillFolderHash: shape.optional(shape.string),
});
const FORMAT = { versionKey: "version", version: 3, shape: shape.object({ skills: shape.record(ENTRY) }) };

export interface ForeignEntry {
  name: string;
  /** As that lock spells it. */
  label: string;
  /** A git tree ID, a SHA-256 of the files, or empty. */
  hash: string;
  /** Throws for a source that we cannot follow, so that one such entry costs no other. */
  source(): Source;
}

export function foreignLockPath(context: Context, scope: Scope): string {
  if (scope === "project") return join(projectRoot(context), "skills-lock.json");
  const state = folderFromEnvironment(context, "XDG_STATE_HOME");
  return join(state ? join(state, "skills") : join(context.home, ".agents"), ".skill-lock.json");
}

export function isForeignLock(path: string): boolean {
  return /(^|[/\\])(skills-lock|\.skill-lock)\.json$/.test(path);
}

export function readForeignLock(context: Context, path: string): ForeignEntry[] {
  return Object.entries(readState(path, FORMAT)?.skills ?? {}).map(([name, entry]) => ({
    name,
    label: entry.source,
    hash: entry.computedHash ?? entry.skillFolderHash ?? "",
    source: () => sourceOf({ ...context, cwd: dirname(path) }, name, entry),
  }));
}

function sourceOf(context: Context, name: string, entry: shape.Infer<typeof ENTRY>): Source {
  const { source, sourceType, sourceUrl, ref, skillPath } = entry;
  switch (sourceType) {
    case "local":
      return { type: "local", location: resolvePath(source, context) };
    case "node_modules":
      return { type: "local", location: join(context.cwd, "node_modules", source) };
    case "well-known": {
      // The project's lock keeps only the host, and the user's the URL of one file.
      const site = sourceUrl?.split("/.well-known/")[0] ?? source;
      const url = URL.parse(site.includes("://") ? site : `https://${site}`);
      if (url)
        return {
          type: "well-known",
          location: sourceUrl?.includes("/.well-known/") ? url.href : url.origin,
          path: name,
        };
      break;
    }
    case "github":
    case "gitlab":
    case "git": {
      const isShorthand = sourceType !== "git" && !source.includes(":");
      const parsed = parseSpelling(
        context,
        sourceUrl ?? (isShorthand ? `${sourceType}:${source}` : source),
      ).source;
      const path = skillPath && posix.dirname(skillPath.replaceAll("\\", "/"));
      const location = parsed.location;
      return { type: "git", location, ref: ref || parsed.ref, path: path === "." ? undefined : path };
    }
  }
  const message = `${name} comes from a source of type "${sourceType}" that capfind cannot follow.`;
  throw new CapfindError("INVALID_SOURCE", message, "Install it with `capfind install SOURCE`.");
}
