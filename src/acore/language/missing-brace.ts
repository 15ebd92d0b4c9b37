import { scanToken } from "./lexer.js";
import type { SourceText } from "./source.js";

/** A block, by the offsets of its `{`, of the end of its last token, and of what ended it. */
export interface Braces {
  opener: number;
  contentEnd: number;
  closer: number;
}

/**
 * Where a `}` was probably left out. The lack shows only at the end of a declaration, and a brace put there
 * would compile with another meaning. Indentation tells which block took another's brace, and where it should end.
 */
export function missingBraceAt(source: SourceText, closed: Braces[], unclosed: Braces): number {
  const depthAt = (offset: number) => source.indentAt(offset).length;
  const thief = closed.find(
    ({ opener, closer }) =>
      source.lineOf(opener) < source.lineOf(closer) && depthAt(closer) < depthAt(opener),
  );
  const { opener, contentEnd } = thief ?? unclosed;
  const depth = depthAt(opener);
  let end = opener + 1;
  while (end < contentEnd) {
    const token = scanToken(source.text, end);
    const isOutside = token.startsLine && depthAt(token.start) <= depth;
    // A file that is not indented tells nothing.
    if (isOutside && (thief || depthAt(end) > depth)) return end;
    end = token.end;
  }
  return contentEnd;
}
