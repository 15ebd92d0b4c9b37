/** The little of Markdown that vetting needs. Text has LF line endings, and offsets are never shifted. */

import { unescape as unescapeUrl } from "node:querystring";

export interface MarkdownLink {
  /** Decoded, without its query or fragment. */
  path: string;
  offset: number;
}

const FENCE = /^[ \t>]{0,40}(?:[-*+] |\d{1,3}\. )?(`{3,}|~{3,})(.*)$/gm;
const CODE_SPAN = /(?<!`)(`{1,3})(?!`)[^\n]{1,1000}?(?<!`)\1(?!`)/g;
const LINK =
  /\]\([ \t]{0,9}(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,99}\)){1,500}))(?:[ \t]{1,9}["'][^\n]{0,200}?)?[ \t]{0,9}\)|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]:[ \t]{1,9}<?([^\s<>]{0,500}[./][^\s<>]{1,99})>?(?:[ \t]{1,9}["'(].*)?$/gm;
const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[/#~?]|www\.)/i;

/** The text with fenced blocks and code spans turned to spaces. */
export function blankCode(text: string): string {
  return blankFences(text).replace(CODE_SPAN, blank);
}

/** The text with its HTML comments turned to spaces. */
export function blankComments(text: string): string {
  if (!text.includes("<!--")) return text;
  let [result, done] = ["", 0];
  for (const { 0: comment, index } of blankCode(text).matchAll(/<!--.*?(?:-->|$)/gs)) {
    result += text.slice(done, index) + blank(comment);
    done = index + comment.length;
  }
  return result + text.slice(done);
}

/** Links and images that name a file by a relative path. Those shown as code are examples, and are left out. */
export function relativeLinks(text: string): MarkdownLink[] {
  if (!text.includes("](") && !text.includes("]:")) return [];
  return [...blankCode(text).matchAll(LINK)].flatMap((match) => {
    const target = match[1] ?? match[2] ?? match[3] ?? "";
    if (NOT_RELATIVE.test(target)) return [];
    return [{ path: unescapeUrl(target.replace(/[#?].*/, "")).replaceAll("\\", "/"), offset: match.index }];
  });
}

/** Gives the line number of an offset. Offsets asked for in order cost one pass over the text in all. */
export function lineFinder(text: string, firstLine = 1): (offset: number) => number {
  let [line, start] = [firstLine, 0];
  return (offset) => {
    if (offset < start) [line, start] = [firstLine, 0];
    for (let end = text.indexOf("\n", start); end >= 0 && end < offset; end = text.indexOf("\n", start)) {
      [line, start] = [line + 1, end + 1];
    }
    return line;
  };
}

function blankFences(text: string): string {
  let [result, done] = ["", 0];
  let open: string | undefined;
  for (const { 0: whole, 1: marker = "", 2: rest = "", index } of text.matchAll(FENCE)) {
    if (open === undefined && !rest.includes("`")) {
      result += text.slice(done, index);
      [open, done] = [marker, index];
    } else if (open !== undefined && marker.startsWith(open) && rest.trim() === "") {
      result += blank(text.slice(done, index + whole.length));
      [open, done] = [undefined, index + whole.length];
    }
  }
  return result + (open === undefined ? text.slice(done) : blank(text.slice(done)));
}

function blank(text: string): string {
  return " ".repeat(text.length);
}
