import type { Explanation } from "../finder/explanation.js";
import { styled, type Terminal } from "./terminal.js";

const SHOWN = 8;

export function printExplanation(out: Terminal, explanation: Explanation): void {
  const {
    score,
    confidence,
    exact,
    words,
    phrases,
    ruled_out,
    name_share,
    similarity,
    learned,
    preferred_for,
  } = explanation;
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  const rows = {
    exact: exact && `the query is its ${exact === "id" ? "ID" : "name"}, so it comes first`,
    score: exact !== "id" && `${score.toFixed(2)}, confidence ${percent(confidence)}`,
    words: listed(
      words.map(
        ({ word, typed, field, relative, points }) =>
          `${typed ? `${typed} → ` : ""}${relative ? "a word like " : ""}${word} in ${field} +${points.toFixed(2)}`,
      ),
    ),
    phrases: listed(phrases.map(({ phrase, points }) => `"${phrase}" +${points.toFixed(2)}`)),
    against: listed(ruled_out.map(({ word, points }) => `${word} is ruled out ${points.toFixed(2)}`)),
    name: !exact && name_share > 0 && `${percent(name_share)} of it is in the query`,
    meaning: similarity !== null && `similarity ${similarity.toFixed(2)}`,
    learned: learned && `${listed(learned.words)}: up to +${learned.points.toFixed(2)}`,
    raised: preferred_for.map((reason) => `suits the ${reason}`).join(", "),
  };
  for (const [label, text] of Object.entries(rows)) {
    if (text) out.line(styled("dim", `  ${label.padEnd(9)}`), text);
  }
}

function listed(items: string[]): string {
  const rest = items.length > SHOWN ? [`and ${items.length - SHOWN} more`] : [];
  return [...items.slice(0, SHOWN), ...rest].join(", ");
}
