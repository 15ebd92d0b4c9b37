import { stem } from "porter2";
import { FULL_WORDS } from "./abbreviations.js";
import { FOREIGN_STOP_WORDS, STOP_WORDS } from "./stop-words.js";

// Plain ranges, since compiling Unicode property classes would slow every cold search.
const SPACED =
  "[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u0963\u0966-\u0dff\u10a0-\u10ff\u1200-\u135f\u1e00-\u1fff]+";
const THAI = "[\u0e01-\u0eff]+";
const HAN = "[\u3005\u3400-\u9fff]+";
const HIRAGANA = "[\u3041-\u309f]+";
const KATAKANA = "[\u30a1-\u30fa\u30fc]+";
const HANGUL = "[\uac00-\ud7a3]+";
const LANGUAGE_NAME = "[CcFf](?:\\+\\+|#)";

const WORD = new RegExp([LANGUAGE_NAME, SPACED, THAI, HAN, HIRAGANA, KATAKANA, HANGUL].join("|"), "g");
const UNSPACED = /^[\u0e01-\u0eff\u3005-\ud7a3]/;
/** With the half-width forms, which are normalised to these. */
const ANY_UNSPACED = /[\u0e01-\u0eff\u3005-\ud7a3\uff66-\uffdc]/;
const NON_ASCII = /[\u0080-\uffff]/;
const CASE_CHANGE = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})/;

/** Anything longer is a hash or encoded data. */
const MAX_WORD_LENGTH = 48;

/** Most words are one token as they stand. */
const PLAIN_WORD = new RegExp(`^[A-Za-z0-9][a-z0-9]{0,${MAX_WORD_LENGTH - 1}}$`);

/** Runs of letters and digits. In scripts without spaces, a change of script also ends a run. */
export function splitWords(text: string): string[] {
  return normalized(text).match(WORD) ?? [];
}

/** Reads no further than the first word that passes. */
export function hasWord(text: string, passes: (word: string) => boolean): boolean {
  const normal = normalized(text);
  for (let from = 0; ; ) {
    WORD.lastIndex = from;
    const word = WORD.exec(normal)?.[0];
    from = WORD.lastIndex;
    if (word === undefined || passes(word)) return word !== undefined;
  }
}

/**
 * What a run is searched by, in lower case and without accents or stop words: itself, then the parts of a
 * camelCase word. A script without spaces gives each pair of neighbouring characters.
 */
export function tokensOfWord(word: string): string[] {
  if (PLAIN_WORD.test(word)) {
    const token = word.toLowerCase();
    return STOP_WORDS.has(token) ? [] : [token];
  }
  const tokens = isUnspaced(word) ? characterPairs(word) : caseParts(word).map(simplify);
  return tokens.filter((token) => token !== "" && !STOP_WORDS.has(token));
}

export function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  for (const word of splitWords(text)) for (const token of tokensOfWord(word)) tokens.push(token);
  return tokens;
}

/** The form under which a token is indexed, which its inflections and short forms share. */
export function termOf(token: string): string {
  const singular = token.length > 3 && token.endsWith("s") ? token.slice(0, -1) : token;
  const full = FULL_WORDS.get(token) ?? FULL_WORDS.get(singular) ?? token;
  // The stemmer takes a plural only from a word with a vowel, and would leave `pdfs` and `sdks`.
  if (/^[b-df-hj-np-tv-xz]{2,}[b-df-hj-np-rtv-xz]s$/.test(full)) return singular;
  return stem(full.includes("is") ? full.replace(/(?<=...)is(?=e[drs]?$|ing$|ations?$)/, "iz") : full);
}

export function termsOf(text: string): string[] {
  return tokensOf(text).map(termOf);
}

export function hasUnspaced(text: string): boolean {
  return ANY_UNSPACED.test(text);
}

export function isUnspaced(word: string): boolean {
  return UNSPACED.test(word);
}

/** Whether a word gives away a language other than English. */
export function isForeign(word: string): boolean {
  return NON_ASCII.test(word) || FOREIGN_STOP_WORDS.has(word);
}

export function isHiragana(word: string): boolean {
  return word >= "\u3041" && word < "\u30a0";
}

/** The terms that find a whole name: as it is written, and however it is cased or punctuated. */
export function nameTerms(name: string): { written: string; loose: string } {
  // As JSON, because SQLite would cut a name at a NUL and merge unpaired surrogates.
  const written = JSON.stringify(name.trim().normalize("NFKC").toLowerCase());
  return { written: `=${written}`, loose: `~${simplify(splitWords(name).join("")) || written}` };
}

function normalized(text: string): string {
  return NON_ASCII.test(text) ? text.normalize("NFKC") : text;
}

function caseParts(word: string): string[] {
  if (word.length > MAX_WORD_LENGTH) return [];
  const parts = word.split(CASE_CHANGE);
  return parts.length > 1 ? [word, ...parts] : parts;
}

function characterPairs(run: string): string[] {
  return run.length === 1 ? [run] : Array.from(run.slice(1), (second, at) => run.charAt(at) + second);
}

/** In lower case and without accents. */
export function simplify(word: string): string {
  const lower = word.toLowerCase();
  if (!NON_ASCII.test(lower)) return lower;
  const unaccented = lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  return unaccented.normalize("NFC").replaceAll("ß", "ss");
}
