/**
 * Matches the whole of `text`, with `*` for any text and `?` for one printing character.
 * Unlike a regular expression, it returns only to the last star, so no pattern can stall it.
 */
export function matchesWildcard(pattern: string, text: string): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < text.length; ) {
    const char = text.charAt(at);
    if (pattern[next] === "*") {
      retry = { next: ++next, at };
    } else if (pattern[next] === char || (pattern[next] === "?" && char >= " ")) {
      next++;
      at++;
    } else if (retry) {
      next = retry.next;
      at = ++retry.at;
    } else {
      return false;
    }
  }
  return /^\**$/.test(pattern.slice(next));
}
