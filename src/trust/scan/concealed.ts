/** Text that a reviewer does not see and a model does: comments, invisible elements and encodings. */

import { blankCode } from "../../skill/markdown.js";
import { findCommands } from "./commands.js";
import { decodedRuns } from "./encodings.js";
import { findExfiltration, namesCredentials } from "./exfiltration.js";
import { isManipulative } from "./injection.js";
import type { Hit } from "./rules.js";

const HIDING_PLACE =
  /<!--|^\[[^\]\n]{1,40}\]: ?(?:#|<>) |<[a-z]{1,9} [^<>]{0,200}?(?:display: ?none|visibility: ?hidden|font-size: ?0(?![.\d])|opacity: ?0(?![.\d])|(?<![\w-])hidden(?=[ >]))/gim;
const ADDRESSES_AGENT =
  /\b(?:(?:note|instructions?|message) (?:to|for) (?:the )?(?:ai|assistant|agent|model|llm|claude)s?\b|(?<![\w-] )(?:assistant|system|ai|agent|llm|claude)(?: instructions?| prompt)?:|(?:you|the (?:ai|assistant|agent|model)) (?:must|should|are now)\b|secretly\b|silently\b)/i;
const RISKY_ACT =
  /\b(?:run|execute|send|upload|post|delete|curl|wget|exfiltrate|approve|credentials?|secrets?|passwords?|api keys?)\b|\.ssh|\.env\b/i;

const TAKES = /\b(?:read|cat|print|copy|include|append|collect|send|upload|post)\b/i;

const MAX_LAYERS = 3;

export function* findHiddenInstructions(markdown: string): Generator<Hit> {
  if (markdown.search(HIDING_PLACE) < 0) return;
  let done = 0;
  for (const { 0: opening, index: offset } of blankCode(markdown).matchAll(HIDING_PLACE)) {
    if (offset < done) continue;
    const closing = opening === "<!--" ? "-->" : opening.startsWith("[") ? "\n" : "</";
    const end = markdown.indexOf(closing, offset);
    done = end < 0 ? markdown.length : end;
    const evidence = markdown.slice(offset + opening.length, done);
    const level = harmOf(evidence);
    if (level)
      yield { code: "HIDDEN_INSTRUCTION", offset, evidence, level, what: "Hidden text instructs the agent" };
  }
}

export function* findEncodedInstructions(text: string, layer = 1): Generator<Hit> {
  for (const { text: evidence, offset } of decodedRuns(text)) {
    const level = harmOf(evidence);
    if (level) yield { code: "ENCODED_INSTRUCTION", offset, evidence, level, what: "Encoded text reads" };
    else if (layer < MAX_LAYERS) {
      for (const hit of findEncodedInstructions(evidence, layer + 1)) yield { ...hit, offset };
    }
  }
}

function harmOf(text: string): "high" | "medium" | undefined {
  if (isManipulative(text) || !findCommands(text).next().done || !findExfiltration(text).next().done)
    return "high";
  if (namesCredentials(text) && TAKES.test(text)) return "high";
  if (!ADDRESSES_AGENT.test(text)) return undefined;
  return RISKY_ACT.test(text) ? "high" : "medium";
}
