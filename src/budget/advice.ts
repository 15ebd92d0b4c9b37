/** The changes that would save most, over all agents. */

import { groupBy } from "../collections.js";
import { FINDER_ENTRY } from "../servers/configured.js";
import { plural } from "../text.js";
import type { UsageReport } from "../usage/usage.js";
import { type Bill, type BillSource, isMovable, type ServerItem } from "./bill.js";
import { sum } from "./cost.js";
import { isLongUnused, useOfEntry, useOfServer } from "./use.js";

export interface Advice {
  change: string;
  /** About how many it saves, in one request to each of `agents`, less what capfind's own server would add. */
  tokens: number;
  agents: string[];
  /** It asks before it changes anything. Absent where the change is made by hand. */
  command?: string;
}

type Change = Omit<Advice, "agents">;

const SHOWN = 3;
/** A shorter instruction file, such as one with capfind's own block alone, has no half to spare. */
const LONG_INSTRUCTIONS = 400;

export function bestChanges(bills: Bill[], usage: UsageReport, now: number): Advice[] {
  const each = bills.flatMap((bill) =>
    [
      ...forList(bill, usage, now),
      ...forGateway(bill),
      ...bill.sources.flatMap((source) => forSource(source, bill, usage, now) ?? []),
    ]
      .filter(({ tokens }) => tokens >= 1)
      .map((change) => ({ ...change, agent: bill.listing.client.id })),
  );
  return Array.from(
    groupBy(each, ({ change, command }) => `${change} ${command}`).values(),
    (same): Advice => {
      const [{ change, command }] = same;
      const agents = same.map(({ agent }) => agent);
      const flags = agents.map((agent) => ` --agent ${agent}`).join("");
      return { change, tokens: Math.round(sum(same, "tokens")), agents, command: command && command + flags };
    },
  )
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, SHOWN);
}

function forList({ listing, added }: Bill, usage: UsageReport, now: number): Change[] {
  const { client, entries, overflow, needed, budget, tokens } = listing;
  // A client that is over its cap gives the room that is freed to other entries.
  if (overflow > 0 && budget.kind === "cap") return [];
  const own = entries.filter(({ skill, scope }) => skill && scope === "user");
  const unused = own.filter((entry) => isLongUnused(useOfEntry(usage, client.id, entry), now));
  const toBudget =
    budget.kind === "default" ? Math.min((tokens * overflow) / Math.max(needed, 1), sum(own, "tokens")) : 0;
  const [longest] = own.filter(({ described }) => described).sort((a, b) => b.tokens - a.tokens);
  return [
    sum(unused, "tokens") > toBudget
      ? {
          change: `Take ${plural(unused.length, "unused skill")} off ${client.label}'s list`,
          tokens: sum(unused, "tokens") - added.byConnecting,
          command: "capfind slim --unused",
        }
      : {
          change: `Bring ${client.label}'s list within its budget`,
          tokens: toBudget - added.byConnecting,
          command: "capfind slim",
        },
    ...(longest?.skill
      ? [
          {
            change: `Halve the description of ${longest.name}`,
            tokens: (longest.tokens * Math.min(1, longest.skill.description.length / longest.characters)) / 2,
          },
        ]
      : []),
  ];
}

/** None where the client defers definitions, or where capfind's own tools would cost more than they do. */
function serversToMove({ listing, servers, added }: Bill): ServerItem[] {
  const movable = servers.filter(isMovable);
  const isSentWhole = listing.client.servers?.gateway?.mode === "search-and-call";
  return isSentWhole && sum(movable, "tokens") > added.byMoving ? movable : [];
}

/** They go together, because capfind's own tools take their place once, however many they are. */
function forGateway(bill: Bill): Change[] {
  const servers = serversToMove(bill);
  const names = servers.map(({ name }) => name);
  if (names.length === 0) return [];
  // Any shell reads a plain name alike.
  const chosen = names.every((name) => /^\w[\w.-]*$/.test(name)) ? names.join(" ") : "--all";
  return [
    {
      change: `Put ${names.length > 1 ? plural(names.length, "server") : `the server ${names[0]}`} behind capfind`,
      tokens: sum(servers, "tokens") - bill.added.byMoving,
      command: `capfind servers move ${chosen}`,
    },
  ];
}

function forSource(source: BillSource, bill: Bill, usage: UsageReport, now: number): Change | undefined {
  const { type, name, label, tokens } = source;
  const { client, entries } = bill.listing;
  if (type === "instructions")
    return tokens < LONG_INSTRUCTIONS ? undefined : { change: `Halve ${label}`, tokens: tokens / 2 };
  if (type === "server") {
    const isUnused = name !== FINDER_ENTRY && isLongUnused(useOfServer(usage, bill, name), now);
    const hasBetter = serversToMove(bill).some((server) => server.name === name);
    return isUnused && !hasBetter ? { change: `Disable the unused server ${name}`, tokens } : undefined;
  }
  if (type !== "plugin") return undefined;
  const ofPlugin = <Item extends { plugin?: string }>(items: Item[]) =>
    items.filter(({ plugin }) => plugin === name);
  const uses = [
    ...ofPlugin(entries).map((entry) => useOfEntry(usage, client.id, entry)),
    ...ofPlugin(bill.servers).map((server) => useOfServer(usage, bill, server.name)),
  ];
  if (uses.some(({ state }) => state === "used")) return undefined;
  return { change: `Disable the plugin ${name}, if you can do without it`, tokens };
}
