import { dirname } from "node:path";
import { readHistory, receiptPath } from "../disk/history.js";
import { journalPath, type Ledger, type Receipt } from "../disk/journal.js";
import { abandonedJournal } from "../disk/transaction.js";
import { type Finding, guarded } from "./finding.js";

export function interruptionFindings(ledger: Ledger): Finding[] {
  return [
    ...guarded(journalPath(ledger), () => unfinished(ledger)),
    ...guarded(ledger.folder, () =>
      [...readHistory(ledger)].flatMap((receipt) => keptEdits(ledger, receipt)),
    ),
  ];
}

function unfinished(ledger: Ledger): Finding[] {
  const journal = abandonedJournal(ledger);
  if (journal === undefined) return [];
  const isApplied = journal.state === "applied";
  return [
    {
      level: "error",
      code: interruptionCode(journal),
      path: journalPath(ledger),
      detail: `"${journal.summary}" was interrupted ${isApplied ? "while tidying up" : "before it was complete"}.`,
      hint: `Run \`capfind doctor --fix\` to ${isApplied ? "finish" : "roll it back"}. The next change does so too.`,
      fixable: true,
    },
  ];
}

/** The contract has codes for two kinds of change. */
function interruptionCode({ summary }: Receipt): string {
  if (/^(Activate|Deactivate) /.test(summary)) return "INTERRUPTED_ACTIVATION";
  return /^(Archive |Restore .*archive)/.test(summary) ? "INTERRUPTED_ARCHIVE" : "INTERRUPTED_CHANGE";
}

function keptEdits(ledger: Ledger, { id, kept, summary }: Receipt): Finding[] {
  return kept.map((path) => ({
    level: "warning",
    code: "EDITED_DURING_CHANGE",
    path,
    detail: `"${summary}" was interrupted and rolled back, except for this path, which had been edited meanwhile.`,
    hint: `Any earlier content is in ${dirname(receiptPath(ledger, id))}. Compare the two, then delete that folder.`,
  }));
}
