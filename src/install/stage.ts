import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Fingerprint, fingerprint } from "../disk/fingerprint.js";
import { CapfindError, systemCode } from "../errors.js";
import type { Finding } from "../skill/finding.js";
import { MAX_SKILL_BYTES, parseSkill, revisionOf } from "../skill/parse.js";
import { scanFolder } from "../trust/scan/scan.js";
import { collectFiles } from "./contents.js";
import { contentDigest, type FileDigests, fileDigest } from "./digest.js";
import type { Fetcher } from "./fetcher.js";
import { inMib, tooLarge } from "./limits.js";
import { mainFileOf, type Offer } from "./offers.js";
import { describeSource, type Source } from "./sources/source.js";
import { unsafePath } from "./sources/tree.js";

/** A skill in a private scratch folder. What was scanned there is byte for byte what gets installed. */
export interface StagedSkill {
  name: string;
  source: Source;
  commit?: string;
  folder: string;
  fingerprint: Fingerprint;
  /** `SKILL.md`, as this skill spells it. */
  mainFile: string;
  revision: string;
  files: FileDigests;
  digest: string;
  findings: Finding[];
}

const LFS_POINTER = "version https://git-lfs.github.com/spec/";
/** On Windows a colon opens a hidden stream, and these names are devices. */
const UNSAFE_ON_WINDOWS = /[<>:"|?*]|[. ](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)/i;

export async function stage(fetcher: Fetcher, offer: Offer): Promise<StagedSkill> {
  const { source, commit } = offer;
  const origin = describeSource(source);
  const nodes = collectFiles(await offer.fetch(), origin, fetcher.diagnostics);
  const mainFile = mainFileOf(nodes.keys()) ?? "";
  const main = nodes.get(mainFile);
  if (!main) throw new CapfindError("INVALID_SOURCE", `${origin} has no SKILL.md.`, "Tell its author.");
  if (main.size > MAX_SKILL_BYTES) throw tooLarge(`${mainFile} of ${origin}`, inMib(MAX_SKILL_BYTES));

  const folder = fetcher.freshPath();
  const files = new Map<string, string>();
  const mainBytes = main.read();
  for (const [path, node] of nodes) {
    if (fetcher.context.platform === "win32" && UNSAFE_ON_WINDOWS.test(path)) {
      throw unsafePath(origin, path, "has a name that Windows cannot store");
    }
    const bytes = path === mainFile ? mainBytes : node.read();
    writeOnce(join(folder, path), bytes, node.executable, () =>
      unsafePath(origin, path, "clashes with another name"),
    );
    files.set(path, fileDigest(bytes));
    if (bytes.toString("latin1", 0, LFS_POINTER.length) === LFS_POINTER) {
      const detail = `${path} is a Git LFS pointer, not the file itself.`;
      const hint = "If the skill needs it, clone the repository and install from the clone.";
      fetcher.diagnostics.push({ level: "warning", code: "LFS_POINTER", path: origin, detail, hint });
    }
  }

  const { name, frontmatter, diagnostics } = parseSkill(mainBytes, `${origin}/${mainFile}`);
  fetcher.diagnostics.push(...diagnostics);
  return {
    name: frontmatter && !diagnostics.some(({ code }) => code === "MISSING_NAME") ? name : offer.name,
    source,
    commit,
    folder,
    fingerprint: fingerprint(folder),
    mainFile,
    revision: revisionOf(mainBytes),
    files,
    digest: contentDigest(files),
    findings: scanFolder(folder),
  };
}

/** Where the file system ignores case, two names can be one file. */
function writeOnce(path: string, bytes: Buffer, executable: boolean, clash: () => Error): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes, { flag: "wx", mode: executable ? 0o777 : 0o666 });
  } catch (error) {
    throw systemCode(error) === "EEXIST" ? clash() : error;
  }
}
