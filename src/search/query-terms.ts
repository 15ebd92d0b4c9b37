// From the text of a query to the terms to look up: its own, and those that it may also mean.

import { memoize } from "../memoize.js";
import { PHRASES, SUBJECTS_BY_SYMPTOM } from "./abbreviations.js";
import { isForeign, isHiragana, isUnspaced, simplify, termOf, tokensOfWord } from "./analyze.js";
import { translate } from "./glossary.js";
import { NO_POSTINGS, type TermList } from "./postings.js";
import { isCommon, UNLISTED, type WordFrequency } from "./rarity.js";

/** How far a term is trusted, by where it comes from. */
export const TRUST = {
  typed: 1,
  translated: 1,
  corrected: 0.8,
  initials: 0.7,
  /** The subject that an everyday word points to. */
  symptom: 0.6,
  expanded: 0.4,
  /** Of a camelCase word that the library has whole: `hub` in `GitHub`. */
  part: 0.4,
  /** Pairs of characters overlap, and many straddle two words. */
  characters: 0.35,
  /** Little, since a document with the compound often has its parts too. */
  joined: 0.15,
  /** Hiragana is mostly grammar. */
  particles: 0.05,
};

/** Only the first words are tried as compounds, which keeps long prompts quick. */
const JOINED_WORDS = 20;

const PHRASES_BY_INITIALS = new Map(PHRASES.map((phrase) => [phrase.initials, phrase]));
const PHRASE_STARTS = new Set(PHRASES.map(({ words }) => words[0]));

/** The tokens of a word, with their terms. People search with the same words again and again. */
export const analysed = memoize((word) =>
  tokensOfWord(word).map((token) => ({ token, term: termOf(token) })),
);

/** Its list, usage and weight are set once it is looked up. */
export interface QueryTerm extends TermList {
  term: string;
  word: string;
  origin: keyof typeof TRUST;
  /** What the query says, unless it is `word`. */
  typed?: string;
  /** The camelCase word that it is a part of, unless it is also typed alone. */
  whole?: QueryTerm;
  position: number;
  usage: WordFrequency;
  weight: number;
}

export function createTerm(
  word: string,
  origin: QueryTerm["origin"],
  position: number,
  typed?: string,
  term = termOf(word),
): QueryTerm {
  return {
    term,
    word,
    origin,
    typed,
    whole: undefined,
    position,
    postings: NO_POSTINGS,
    inHead: 0,
    usage: UNLISTED,
    weight: 0,
  };
}

/** The query's own terms in order. A term that comes again is the same object. */
export function typedTerms(words: string[]): QueryTerm[] {
  const seen = new Map<string, QueryTerm>();
  const sequence: QueryTerm[] = [];
  for (const word of words) {
    let whole: QueryTerm | undefined;
    for (const { token, term } of analysed(word)) {
      const origin = isHiragana(token) ? "particles" : isUnspaced(token) ? "characters" : "typed";
      const entry = seen.get(term) ?? createTerm(token, origin, sequence.length, undefined, term);
      if (!seen.has(term) || !whole) entry.whole = whole;
      if (origin === "typed") whole ??= entry;
      seen.set(term, entry);
      sequence.push(entry);
    }
  }
  return sequence;
}

export function impliedTerms(words: string[], sequence: QueryTerm[]): QueryTerm[] {
  return [
    ...translatedTerms(words),
    ...joinedTerms(sequence),
    ...abbreviationTerms(sequence),
    ...symptomTerms(sequence),
  ];
}

/** Whether the query itself has the term, if perhaps misspelt. */
export function isStated({ origin }: QueryTerm): boolean {
  return origin === "typed" || origin === "corrected" || origin === "characters";
}

/** Whether the term stands for a word of the query, and is not a guess at what else it may mean. */
export function isOwn({ origin }: QueryTerm): boolean {
  return origin !== "joined" && origin !== "expanded";
}

/** Each two typed words that follow one another. */
export function neighbours(sequence: QueryTerm[]): [QueryTerm, QueryTerm][] {
  const pairs: [QueryTerm, QueryTerm][] = [];
  for (const [at, first] of sequence.entries()) {
    const second = sequence[at + 1];
    if (second && first !== second && !isUnspaced(first.word) && !isUnspaced(second.word))
      pairs.push([first, second]);
  }
  return pairs;
}

function translatedTerms(words: string[]): QueryTerm[] {
  if (!words.some(isForeign)) return [];
  return words.flatMap((typed, position) => {
    const word = simplify(typed);
    if (isCommon(termOf(word))) return [];
    return translate(word).map((english) => createTerm(english, "translated", position, typed));
  });
}

/** `next js` also searches for `nextjs`. */
function joinedTerms(sequence: QueryTerm[]): QueryTerm[] {
  return neighbours(sequence.slice(0, JOINED_WORDS)).map(([{ word, position }, next]) =>
    createTerm(word + next.word, "joined", position, `${word} ${next.word}`),
  );
}

/** People say what they see, and descriptions name the trade that deals with it. */
function symptomTerms(sequence: QueryTerm[]): QueryTerm[] {
  return sequence.flatMap(({ word, position }) => {
    const subject = SUBJECTS_BY_SYMPTOM.get(word);
    return subject ? [createTerm(subject, "symptom", position, word)] : [];
  });
}

function abbreviationTerms(sequence: QueryTerm[]): QueryTerm[] {
  return sequence.flatMap(({ word, position }, at) => {
    const phrase = PHRASES_BY_INITIALS.get(word) ?? PHRASES_BY_INITIALS.get(word.replace(/s$/, ""));
    if (phrase) return phrase.words.map((each) => createTerm(each, "expanded", position, word));
    if (!PHRASE_STARTS.has(word)) return [];
    return PHRASES.filter(
      ({ words }) =>
        words[0] === word &&
        words.every((each, offset) => sequence[at + offset]?.term === analysed(each)[0]?.term),
    ).map(({ initials, words }) => createTerm(initials, "initials", position, words.join(" ")));
  });
}
