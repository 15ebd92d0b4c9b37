/** Unicode case folding, which IDs are hashed over: unlike `toLowerCase`, it turns `ß` into `ss`. */
export function fold(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  // By character, since a whole string would get a final sigma. Dotless i folds to itself.
  return Array.from(text, (char) =>
    char === "ı" ? char : char.toLowerCase().toUpperCase().toLowerCase(),
  ).join("");
}

/** Orders by code unit, so that stored and hashed orders do not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function collapseSpace(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** At most `length` characters, the last being an ellipsis if any were cut. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  if (!/[\ud800-\udbff]/.test(text)) return `${text.slice(0, length - 1).trimEnd()}…`;
  const chars = Array.from(text.slice(0, 2 * length + 1));
  return chars.length <= length
    ? text
    : `${chars
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`;
}

export function plural(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Spells the matching characters of a JSON text as escapes, which leaves its value unchanged. */
export function escapeInJson(json: string, characters: RegExp): string {
  return json.replace(characters, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `line:column` of an offset, both from 1. */
export function positionOf(text: string, offset: number): string {
  const before = text.slice(0, offset);
  return `${before.split("\n").length}:${before.length - before.lastIndexOf("\n")}`;
}

/** In terminal cells: two for a Chinese character or an emoji, and none for a combining mark or a line break. */
export function displayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return text
    .replace(
      /\p{Emoji}\ufe0f|\p{Emoji_Presentation}|[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/gu,
      "  ",
    )
    .replace(/[\p{Mn}\p{Cc}\p{Cf}]/gu, "")
    .replace(/[\udc00-\udfff]/g, "").length;
}

/** One word of a POSIX shell's command, quoted if it must be. */
export function posixWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Whether someone else's name can go unquoted into a command, in any shell, and not be taken for an option. */
export function isPlainName(name: string): boolean {
  return /^\w[\w.-]*$/.test(name);
}
