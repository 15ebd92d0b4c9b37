import { lineEnd, stringEnd } from "./lexer.js";
import type { Name } from "./syntax.js";

/** A quoted address is skipped as the string that it is, since it may hold a `)`. */
const LANDMARK = /[{}"']|\/[/*]|url\((?!\s*["'])|@import\s*"/g;

/**
 * Skims style rules from `offset` to the `}` that closes them, collecting `@import` paths.
 * `end` is absent if the text ends first, as a stylesheet's does. Selectors and values are not checked.
 */
export function scanStyles(text: string, offset: number): { end?: number; imports: Name[] } {
  const imports: Name[] = [];
  let depth = 0;
  LANDMARK.lastIndex = offset;
  for (let match = LANDMARK.exec(text); match; match = LANDMARK.exec(text)) {
    const [found] = match;
    const after = LANDMARK.lastIndex;
    if (found === "{") depth++;
    else if (found === "}") depth--;
    else LANDMARK.lastIndex = skipOpaque(text, found, after);
    if (depth < 0) return { end: after, imports };
    if (found.startsWith("@")) {
      const end = LANDMARK.lastIndex;
      imports.push({ start: after - 1, end, text: text.slice(after, end - 1) });
    }
  }
  return { imports };
}

/** Where the comment, string or address that `opener` began ends. */
function skipOpaque(text: string, opener: string, after: number): number {
  if (opener === "//") return lineEnd(text, after);
  if (opener === "/*" || opener === "url(") {
    const close = text.indexOf(opener === "/*" ? "*/" : ")", after);
    return close < 0 ? text.length : close + (opener === "/*" ? 2 : 1);
  }
  return stringEnd(text, after - 1) ?? lineEnd(text, after);
}
