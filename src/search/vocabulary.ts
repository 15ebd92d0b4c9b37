import { termsOf } from "./analyze.js";
import { hashTerm } from "./pair-filter.js";

/** 1 for each ASCII character that can be part of a word. */
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[0-9A-Za-z+#]/.test(String.fromCharCode(code))),
);

/** A slot holds two hashes of a run, and then where its terms start and end in `runTerms`. */
const SLOT = 4;

/**
 * Numbers the terms of many texts. It gives what `termsOf` would, several times as fast: each distinct run of
 * word characters is analysed once, and from then on known by 64 bits of hash, with no string made for it.
 */
export class Vocabulary {
  /** By term number. */
  readonly terms: string[] = [];
  readonly hashes: number[] = [];
  readonly #numbers = new Map<string, number>();
  /** Position 0 is left unused, so that a slot with start 0 is free. */
  readonly #runTerms = [0];
  #slots = new Int32Array(SLOT * 1024);
  #runs = 0;

  numberOf(term: string): number {
    let number = this.#numbers.get(term);
    if (number === undefined) {
      number = this.terms.push(term) - 1;
      this.hashes.push(hashTerm(term));
      this.#numbers.set(term, number);
    }
    return number;
  }

  /** The numbers of the terms of `text`, in order. */
  read(text: string): number[] {
    const found: number[] = [];
    for (let end = 0; end < text.length; end++) {
      const start = end;
      let low = 0x811c9dc5 | 0;
      let high = 0;
      for (; end < text.length; end++) {
        const code = text.charCodeAt(end);
        if (code < 128 && IN_WORD[code] === 0) break;
        low = Math.imul(low ^ code, 0x01000193);
        high = Math.imul(high + code, 0x5bd1e995) ^ (high >>> 15);
      }
      if (end === start) continue;
      let slot = slotOf(this.#slots, low, high);
      if (this.#slots[slot + 2] === 0) slot = this.#learn(text.slice(start, end), low, high);
      const last = this.#slots[slot + 3] ?? 0;
      for (let at = this.#slots[slot + 2] ?? 0; at < last; at++) found.push(this.#runTerms[at] ?? 0);
    }
    return found;
  }

  #learn(run: string, low: number, high: number): number {
    if (++this.#runs * 2 * SLOT > this.#slots.length) this.#grow();
    const start = this.#runTerms.length;
    // A copy, because V8 keeps a whole body alive for as long as one word sliced from it is.
    for (const term of termsOf(` ${run}`)) this.#runTerms.push(this.numberOf(term));
    const slot = slotOf(this.#slots, low, high);
    this.#slots.set([low, high, start, this.#runTerms.length], slot);
    return slot;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 4);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at + 2] === 0) continue;
      this.#slots.set(old.subarray(at, at + SLOT), slotOf(this.#slots, old[at] ?? 0, old[at + 1] ?? 0));
    }
  }
}

/** The slot that holds these hashes, or else the free one that would. */
function slotOf(slots: Int32Array, low: number, high: number): number {
  const mask = slots.length - SLOT;
  let slot = (low ^ high) & mask;
  while (slots[slot + 2] !== 0 && (slots[slot] !== low || slots[slot + 1] !== high))
    slot = (slot + SLOT) & mask;
  return slot;
}
