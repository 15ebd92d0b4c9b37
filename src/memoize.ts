const MAX_ENTRIES = 20_000;

/** Remembers what `compute` gave for each text. A server runs for weeks, so a full memory is emptied. */
export function memoize<T extends object>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) {
      if (known.size >= MAX_ENTRIES) known.clear();
      value = compute(text);
      known.set(text, value);
    }
    return value;
  };
}
