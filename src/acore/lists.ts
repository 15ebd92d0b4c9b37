export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The greatest number up to `high` that passes a test which only ever turns false, or `low` if none does. */
export function lastWhere(low: number, high: number, passes: (value: number) => boolean): number {
  if (high <= low || passes(high)) return Math.max(low, high);
  let [good, bad] = [low, high];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
