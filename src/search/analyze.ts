import { stem } from "porter2";
import { STOP_WORDS } from "./stop-words.js";

// Plain ranges, since compiling Unicode property classes would slow every cold search.
const WORD = /[A-Za-z0-9\u00c0-\u1fff\u3005\u3040-\ud7ff\uf900-\ufdff\uff10-\uffdc]+(?:\+\+|#)?/g;
const CASE_CHANGE = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The index terms of one word: its stem, and those of its parts if it is in camel case. */
export function termsOfWord(word: string): string[] {
  const parts = word.split(CASE_CHANGE);
  return (parts.length > 1 ? [word, ...parts] : parts)
    .map((part) => part.toLowerCase())
    .filter((part) => !STOP_WORDS.has(part))
    .map((part) => stem(part));
}

export function termsOf(text: string): string[] {
  return splitWords(text).flatMap(termsOfWord);
}

/** One key for every way of writing a name: `PDF editor`, `pdf-editor`, `pdfEditor`. */
export function nameKey(name: string): string {
  return `=${splitWords(name).join("").toLowerCase() || name.trim()}`;
}
