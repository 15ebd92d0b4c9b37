/** From a prompt and the skill or tool that it led to, to what is stored of them. */

import type { Capability } from "../catalog/capability.js";
import type { CatalogView } from "../catalog/view.js";
import type { Context } from "../context.js";
import { rank } from "../search/pipeline.js";
import type { Query } from "../search/query.js";
import type { LearnedMatches } from "../search/stages/learned.js";
import type { StorableExample } from "./lessons.js";
import { recall } from "./recall.js";
import { lessonKey } from "./store.js";
import { wordsToLearn } from "./words.js";

export interface Example {
  prompt: string;
  target: Capability;
  /** Whether the agent took `target` from capfind, and so may have taken it because capfind put it first. */
  wasOffered?: boolean;
}

/** Leaves out those with fewer than `leastWords` that may be stored, and those that learning itself brought about. */
export function toStorable(
  context: Context,
  view: CatalogView,
  examples: Example[],
  leastWords = 1,
): StorableExample[] {
  return examples.flatMap(({ prompt, target, wasOffered }) => {
    const words = storableWords(view, prompt);
    if (words.size < leastWords) return [];
    const query = view.text.read(prompt);
    const isMiss = !comesFirst(view, query, target);
    const learned = isMiss && wasOffered ? recall(context, view, query) : undefined;
    return learned && comesFirst(view, query, target, learned) ? [] : { target, words, isMiss };
  });
}

/** Without those that the prompt refuses, as in "without Jest". */
export function storableWords(view: CatalogView, prompt: string): Map<string, string> {
  const { reader, index, refused } = view.text.read(prompt);
  const words = wordsToLearn(prompt, (term) => reader.lists([term], index).some(({ inHead }) => inHead > 0));
  for (const { term } of refused) words.delete(term);
  return words;
}

/** Among the records of its own kind. */
function comesFirst(view: CatalogView, query: Query, target: Capability, learned?: LearnedMatches): boolean {
  for (const { doc } of rank(query, { learned })) {
    const record = view.withDocument(doc).find(({ type }) => type === target.type);
    if (record) return lessonKey(record) === lessonKey(target);
  }
  return false;
}
