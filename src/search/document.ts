/** What the index knows about one capability. */
export interface SearchDocument {
  kind: "skill" | "tool" | "plugin";
  name: string;
  description: string;
  tags: string[];
  aliases: string[];
  category: string;
  body: string;
  /** Those of a skill's other Markdown files. */
  headings?: string[];
}

export interface Match {
  doc: number;
  /** Orders the results of one query. */
  score: number;
  /** How likely it is to fit, from 0 to 1. Comparable across queries and libraries. */
  confidence: number;
  evidence: Evidence;
}

/** Why a document scored as it did. Its score is its points, raised by its share of the name. */
export interface Evidence {
  /** Whether the query is the document's name. */
  exact: boolean;
  words: WordEvidence[];
  /** Words of the query that stand together in the document too. */
  phrases: { phrase: string; points: number }[];
  /** Words that one of the two asks for and the other rules out. Their points are negative. */
  ruledOut: { word: string; points: number }[];
  /** How much of the document's name the query holds, from 0 to 1. */
  nameShare: number;
  /** How close its meaning is, if the search used a model. */
  similarity?: number;
}

export interface WordEvidence {
  word: string;
  /** What the query says, if `word` corrects, expands or joins it. */
  typed?: string;
  /** `summary` is the description, tags, aliases and category. */
  field: "name" | "summary" | "body";
  /** Set if the field has only a word that begins like it. */
  relative?: true;
  points: number;
}

export interface RankOptions {
  /** Documents that it refuses are left out before any work is spent on them. */
  accept?(doc: number): boolean;
  /** Without it, documents are ranked by words alone. */
  meaning?: Meaning;
}

/** What one query means, as far as ranking needs to know. */
export interface Meaning {
  near(count: number, accept: RankOptions["accept"]): number[];
  /** About 0 for an unrelated document and 1 for the same text, whichever the model. */
  similarity(doc: number): number;
  /** The same for any vector of that model. */
  similarityTo(vector: Int8Array): number;
}
