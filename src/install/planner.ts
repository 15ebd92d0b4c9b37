import { dirname } from "node:path";
import type { Scope } from "../activation/destination.js";
import type { Method } from "../activation/records.js";
import type { Context } from "../context.js";
import { fingerprint, isOccupied } from "../disk/fingerprint.js";
import { isInside } from "../disk/paths.js";
import type { Step } from "../disk/plan.js";
import { realDestination, realEntry } from "../disk/real-path.js";
import { CapfindError, type Diagnostic } from "../errors.js";
import { AgentChanges } from "./agent-changes.js";
import { differenceFrom } from "./difference.js";
import { contentDigest, digestFolder, type FileDigests } from "./digest.js";
import { type InstalledSkill, labelOf } from "./installed.js";
import { EditGuard } from "./local-edits.js";
import { foldersOf } from "./places.js";
import { highFindings, refusal, type SkillOutcome } from "./report.js";
import { type Slot, Slots } from "./slots.js";
import { describeSource } from "./sources/source.js";
import type { StagedSkill } from "./stage.js";
import { TrustChanges } from "./trust-changes.js";

export interface Consent {
  /** Replaces or removes local edits. They stay in the history. */
  force?: boolean;
  /** Lets in skills with high findings. */
  acceptFindings?: boolean;
}

export interface Arrival {
  skill: StagedSkill;
  scope: Scope;
  /** A restore must end with exactly this content. An install may leave edits to an unchanged skill in place. */
  isRestore?: boolean;
  /** To activate it for. */
  agents?: readonly string[];
  method?: Method;
  /** The entry that it renews. Default: the one from the same source, if there is one. */
  locked?: InstalledSkill;
  /** What another installer wrote in its folder, which makes that folder ours to replace. */
  inherited?: FileDigests;
}

/** A folder that does not hold the skill yet. */
interface Target {
  folder: string;
  files: FileDigests | undefined;
}

/** Gathers any number of arrivals and removals into the steps of one transaction. Make it inside `transact`. */
export class Planner {
  readonly diagnostics: Diagnostic[] = [];
  private readonly folderSteps = new Map<string, Step>();
  private readonly slots = new Map<Scope, Slots>();
  private readonly agents: AgentChanges;
  private readonly trust: TrustChanges;
  private readonly edits: EditGuard;

  constructor(
    private readonly context: Context,
    private readonly consent: Consent,
  ) {
    this.agents = new AgentChanges(context, this.diagnostics);
    this.trust = new TrustChanges(context);
    this.edits = new EditGuard(context, consent.force ?? false);
  }

  /** A skill that is refused adds no step, and holds up no other. */
  put(arrival: Arrival): SkillOutcome {
    const { skill, scope } = arrival;
    const slots = this.slotsOf(scope);
    const known: Omit<SkillOutcome, "status"> = {
      name: skill.name,
      scope,
      source: describeSource(skill.source),
      commit: skill.commit,
      digest: skill.digest,
    };
    try {
      const slot = arrival.locked ? slots.of(arrival.locked) : slots.for(skill);
      const agents = [...new Set([...(slot.previous?.agents ?? []), ...(arrival.agents ?? [])])];
      const paths = foldersOf(this.context, scope, slot.key, agents);
      const id = slots.idOf(skill.name, slot.key, skill.mainFile);
      const targets = this.targetsAmong(paths, arrival, slot);
      Object.assign(known, { id, paths }, this.preview(skill, targets));
      this.trust.refuseBlocked(id, skill);
      this.checkTargets(targets, arrival, slot);
      if (!slot.isDuplicate && !arrival.locked) checkApart(skill, paths);
      if (!this.consent.acceptFindings) checkFindings(known);

      const { name, source, commit, digest, files } =
        slot.isDuplicate && slot.previous ? slot.previous : skill;
      slots.fill(slot.key, { name, source, commit, digest, files, agents });
      this.write(skill, id, targets);
      const status = statusOf(arrival, slot, targets);
      return {
        ...known,
        status,
        agents: scope === "user" ? this.activate(arrival, id, paths, targets) : undefined,
      };
    } catch (error) {
      return refusal(known, error);
    }
  }

  remove(installed: InstalledSkill): SkillOutcome {
    const { scope, key, entry } = installed;
    const slots = this.slotsOf(scope);
    try {
      const { previous = entry } = slots.of(installed);
      const paths = foldersOf(this.context, scope, key, previous.agents);
      for (const path of paths) this.edits.check(path, entry.files, digestFolder(path) ?? entry.files);
      const id = slots.idOf(entry.name, key);
      for (const path of paths)
        this.folderSteps.set(path, { kind: "remove", path, expect: fingerprint(path) });
      for (const path of key.includes("/") ? paths.map(dirname) : [])
        this.folderSteps.set(path, { kind: "prune", path });
      slots.vacate(key);
      this.trust.forget(id);
      const agents = paths.flatMap((path) => this.agents.deactivateAll(realEntry(path)));
      return { ...labelOf(installed), status: "uninstalled", id, paths, agents };
    } catch (error) {
      return refusal(labelOf(installed), error);
    }
  }

  steps(): Step[] {
    const locks = [...this.slots.values()].flatMap((slots) => slots.steps());
    return [...this.folderSteps.values(), ...this.agents.steps(), ...this.trust.steps(), ...locks];
  }

  private slotsOf(scope: Scope): Slots {
    const slots = this.slots.get(scope) ?? new Slots(this.context, scope, this.diagnostics);
    this.slots.set(scope, slots);
    return slots;
  }

  private targetsAmong(paths: string[], { skill, isRestore }: Arrival, { previous }: Slot): Target[] {
    const keepsEdits = previous?.digest === skill.digest && !isRestore && !this.consent.force;
    return paths
      .filter((folder) => !this.folderSteps.has(folder))
      .map((folder) => ({ folder, files: digestFolder(folder) }))
      .filter(({ files }) => !files || (!keepsEdits && contentDigest(files) !== skill.digest));
  }

  private preview(
    skill: StagedSkill,
    targets: Target[],
  ): Pick<SkillOutcome, "changes" | "diff" | "findings"> {
    for (const { folder, files } of targets) if (files) return differenceFrom({ folder, files }, skill);
    return targets.length > 0 ? { findings: skill.findings } : {};
  }

  private checkTargets(targets: Target[], { skill, inherited }: Arrival, { previous }: Slot): void {
    const expected = previous?.files ?? inherited;
    for (const { folder, files } of targets) {
      if (expected && files) this.edits.check(folder, expected, files);
      else if (isOccupied(folder) && !(previous && this.consent.force)) throw notOurs(folder, skill);
    }
  }

  private write(skill: StagedSkill, id: string, targets: Target[]): void {
    for (const { folder: path } of targets) {
      const step = { path, from: skill.folder, verify: skill.fingerprint, expect: fingerprint(path) };
      this.folderSteps.set(path, { kind: "copy", ...step });
    }
    if (targets.length > 0) this.trust.record(id, skill);
  }

  private activate(
    { skill, agents = [], method }: Arrival,
    id: string,
    [path = ""]: string[],
    targets: Target[],
  ) {
    const { name, revision } = skill;
    const content = this.folderSteps.has(path) ? { staged: skill.folder, content: skill.fingerprint } : {};
    const source = { id, name, revision, folder: realEntry(path), ...content };
    if (targets.length > 0) this.agents.renewCopies(source);
    return agents.map((agent) => this.agents.activate(source, agent, method));
  }
}

function statusOf(
  { skill, isRestore }: Arrival,
  { previous }: Slot,
  targets: Target[],
): SkillOutcome["status"] {
  if (previous?.digest === skill.digest && targets.length === 0) return "unchanged";
  if (isRestore) return "restored";
  return previous && previous.digest !== skill.digest ? "updated" : "installed";
}

function checkFindings(skill: Pick<SkillOutcome, "name" | "findings">): void {
  const codes = new Set(highFindings(skill).map(({ code }) => code));
  if (codes.size === 0) return;
  throw new CapfindError(
    "CONSENT_NEEDED",
    `${skill.name} has high findings: ${[...codes].join(", ")}.`,
    "Read them, and add --accept-findings if you still want it.",
  );
}

/** A skill that lay inside its own source would gain a copy of itself with every update. */
function checkApart({ source }: StagedSkill, paths: string[]): void {
  const inside =
    source.type === "local" &&
    paths.find((path) => isInside(realDestination(source.location), realDestination(path)));
  if (!inside) return;
  const message = `${inside} is, or lies inside, the folder that it would be installed from.`;
  throw new CapfindError("INVALID_PATH", message, "Install it from a folder of its own, somewhere else.");
}

function notOurs(folder: string, skill: StagedSkill): CapfindError {
  return new CapfindError(
    "CONFLICT",
    `${folder} exists, and is not the ${skill.name} from ${describeSource(skill.source)}.`,
    "capfind did not put it there. Move it away, then try again.",
  );
}
