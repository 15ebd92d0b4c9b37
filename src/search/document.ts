/** What the index knows about one capability. */
export interface SearchDocument {
  kind: "skill" | "tool" | "plugin";
  name: string;
  description: string;
  tags: string[];
  aliases: string[];
  category: string;
  body: string;
}

export interface Match {
  doc: number;
  /** Orders the results of one query. */
  score: number;
  /** From 0 to 1, and comparable across queries and libraries. */
  confidence: number;
}

export interface RankOptions {
  /** Documents that it refuses are left out before any work is spent on them. */
  accept?(doc: number): boolean;
}
