// Scores any search against labelled queries. `capfind eval` and the benchmark both measure with this.

/** How many results are looked at. */
export const DEPTH = 10;
/** A right answer within this rank is a hit, since an agent is shown three. */
const SHOWN = 3;

export interface LabelledQuery {
  query: string;
  /** Any one of these is a right answer. Empty when the right answer is no result. */
  relevant: string[];
  /** Queries of one type are also scored apart. */
  type?: string;
}

export interface Outcome extends LabelledQuery {
  /** Of the first right answer, from 1. Null if there is none among the results. */
  rank: number | null;
  /** The first results. */
  found: string[];
}

export interface Scores {
  /** The queries that have an answer. The next three figures are about these, and null without any. */
  queries: number;
  hit_at_1: number | null;
  hit_at_3: number | null;
  mrr_at_10: number | null;
  /** The queries that should find nothing, and the share of them that did. */
  none_queries: number;
  left_empty: number | null;
}

/** `find` gives the results in order, each as the labels that it answers to, the one to show first. */
export async function runQueries(
  queries: LabelledQuery[],
  find: (query: string) => string[][] | Promise<string[][]>,
  onProgress?: (done: number, total: number) => void,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const labelled of queries) {
    const results = (await find(labelled.query)).slice(0, DEPTH);
    const at = results.findIndex((labels) => labels.some((label) => labelled.relevant.includes(label)));
    const found = results.slice(0, SHOWN).flatMap((labels) => labels.slice(0, 1));
    outcomes.push({ ...labelled, rank: at < 0 ? null : at + 1, found });
    onProgress?.(outcomes.length, queries.length);
  }
  return outcomes;
}

export function scoresOf(outcomes: Outcome[]): Scores {
  const ranks = outcomes
    .filter(({ relevant }) => relevant.length > 0)
    .map(({ rank }) => rank ?? Number.POSITIVE_INFINITY);
  const none = outcomes.filter(({ relevant }) => relevant.length === 0);
  return {
    queries: ranks.length,
    hit_at_1: mean(ranks.map((rank) => Number(rank === 1))),
    hit_at_3: mean(ranks.map((rank) => Number(rank <= SHOWN))),
    mrr_at_10: mean(ranks.map((rank) => 1 / rank)),
    none_queries: none.length,
    left_empty: mean(none.map(({ found }) => Number(found.length === 0))),
  };
}

export function isMiss({ relevant, rank, found }: Outcome): boolean {
  return relevant.length === 0 ? found.length > 0 : rank === null || rank > SHOWN;
}

function mean(values: number[]): number | null {
  return values.length === 0 ? null : values.reduce((sum, value) => sum + value) / values.length;
}
