import { distance } from "fastest-levenshtein";
import { CapfindError } from "../errors.js";
import { clip, fold } from "../text.js";
import type { Capability, Skill } from "./capability.js";
import type { Catalog } from "./catalog.js";
import { stampOf } from "./stamps.js";
import type { CatalogView } from "./view.js";

/** The record behind an ID, as it is on disk now. */
export async function lookUp(catalog: Catalog, id: string): Promise<Capability> {
  const indexed = await catalog.read((view) => view.find(id));
  if (indexed && !isOutdated(indexed)) return indexed;
  await catalog.rescan();
  return catalog.read((view) => view.find(id) ?? notFound(id, view));
}

export async function lookUpSkill(catalog: Catalog, id: string): Promise<Skill> {
  const record = await lookUp(catalog, id);
  if (record.type === "skill") return record;
  throw new CapfindError(
    "NOT_FOUND",
    `${id} is a ${record.type}, not a skill.`,
    "Search with the kind skill.",
  );
}

/** Whether a skill's file was edited or removed since it was indexed, which leaves its root's time unchanged. */
export function isOutdated(record: Capability): boolean {
  return record.type === "skill" && stampOf(record.sourcePath) !== record.stamp;
}

function notFound(id: string, view: CatalogView): never {
  const [nearest] = [...view.withId(id.trim()), ...view.named(id.trim())].map((record) => record.id);
  const suggestion = nearest ?? nearestId(fold(id), view.ids());
  throw new CapfindError(
    "NOT_FOUND",
    `Nothing has the ID "${clip(id, 200)}".`,
    suggestion ? `Did you mean ${suggestion}?` : "Search first, and copy an ID from the results.",
  );
}

/** Compares names first: all IDs of a source begin alike, and a wrong source is a likely slip. */
function nearestId(typed: string, ids: string[]): string | undefined {
  const nameIn = (id: string) => id.replace(/^.*?(?:skill|tool|plugin):/, "");
  const name = nameIn(typed).slice(0, 300);
  let best = { id: "", cost: Math.floor(Math.min((name.length + 1) / 2, 2 + name.length / 6)) + 1 };
  for (const id of ids) {
    const folded = fold(id);
    const whole = distance(typed.slice(0, 400), folded);
    const cost = Math.min(whole, distance(name, nameIn(folded))) + whole / 1000;
    if (cost < best.cost) best = { id, cost };
  }
  return best.id || undefined;
}
