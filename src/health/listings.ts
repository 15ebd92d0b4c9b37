/** Skills of one name that an agent finds more than once. */

import type { AgentSkill, AgentSkills } from "../agents/survey.js";
import { groupBy } from "../collections.js";
import { treeHash } from "../disk/hash.js";
import { type Finding, guarded } from "./finding.js";

interface Clash {
  label: string;
  /** The one that the agent lists first, or alone. */
  first: AgentSkill;
  second: AgentSkill;
}

/** Agents share folders, so one clash is reported once, naming every agent that has it. */
export function listingFindings(views: AgentSkills[]): Finding[] {
  const clashes = groupBy(views.flatMap(findClashes), ({ first, second }) =>
    [first.realFolder, second.realFolder, second.hidden?.code].join("\0"),
  );
  return [...clashes.values()].flatMap((group) => guarded(group[0].second.folder, () => describe(group)));
}

function findClashes({ client, skills }: AgentSkills): Clash[] {
  const contenders = skills.filter(({ hidden }) => hidden === undefined || hidden.code === "SHADOWED");
  return [...groupBy(contenders, ({ name }) => name).values()].flatMap(([first, ...others]) => {
    const distinct = groupBy(others, ({ realFolder }) => realFolder);
    distinct.delete(first.realFolder);
    return Array.from(distinct.values(), ([second]) => ({ label: client.label, first, second }));
  });
}

function describe(clashes: [Clash, ...Clash[]]): Finding[] {
  const [{ first, second }] = clashes;
  const agents = clashes.map(({ label }) => label).join(", ");
  const isIdentical = treeHash(first.realFolder) === treeHash(second.realFolder);
  const common = { level: "warning", path: second.folder } as const;
  if (second.hidden === undefined) {
    const detail = `${agents} may list ${second.name} twice: it is also at ${first.folder}.`;
    const hint = isIdentical ? "The two are identical, so remove one." : "The two differ, so rename one.";
    return [{ ...common, code: "LISTED_TWICE", detail, hint }];
  }
  if (isIdentical) return [];
  const detail = `In ${agents}, this ${second.name} is hidden by the different one at ${first.folder}.`;
  return [{ ...common, code: "SHADOWED", detail, hint: "Rename or remove one of the two." }];
}
