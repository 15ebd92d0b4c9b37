import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openCatalog } from "../support/catalog.js";
import { sandbox, skillText } from "../support/sandbox.js";

export const PDF = "library:skill:pdf";
export const PDF_TEXT = skillText("pdf", "Fills in PDF forms.");

/** A sandbox whose library holds one skill with a script, and `files` in its home. */
export function pdfLibrary(files = {}) {
  const box = sandbox({
    "ai-agent-library/skills/pdf/SKILL.md": PDF_TEXT,
    "ai-agent-library/skills/pdf/scripts/fill.sh": "echo fill\n",
    ...files,
  });
  return {
    ...box,
    catalog: openCatalog(box),
    source: join(box.library, "skills", "pdf"),
    at: (path) => join(box.home, path),
    state: (name) => JSON.parse(readFileSync(join(box.library, name), "utf8")),
  };
}

export function rejectsWith(promise, code) {
  return expect(promise).rejects.toMatchObject({ code });
}
