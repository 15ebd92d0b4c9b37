const MAX_ENTRIES = 20_000;

/** Remembers what `compute` gave for each word. A server runs for weeks, so a full memory is emptied. */
export function memoize<T extends object>(compute: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    let value = known.get(word);
    if (value === undefined) {
      if (known.size >= MAX_ENTRIES) known.clear();
      value = compute(word);
      known.set(word, value);
    }
    return value;
  };
}
