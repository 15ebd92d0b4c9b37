/** Records in the shape that clients of the contract read. */

import { dirname } from "node:path";
import { sha256 } from "../disk/hash.js";
import { clip } from "../text.js";
import type { Capability, Plugin, Skill, Tool, TrustState } from "./capability.js";
import { areIdentical } from "./copies.js";

const DESCRIPTION_LENGTH = 300;

/** `namesakes` are the records of the same name, among which a skill's copies and other versions are. */
export function describe(record: Capability, namesakes: Capability[]) {
  if (record.type === "skill") return describeSkill(record, namesakes);
  return record.type === "tool" ? describeTool(record) : describePlugin(record);
}

export function describeSkill(skill: Skill, namesakes: Capability[]) {
  const others = namesakes.filter((other): other is Skill => other.type === "skill" && other.id !== skill.id);
  const copies = others.filter((other) => areIdentical(other, skill));
  const versions = others.filter((other) => !other.isCopy && !copies.includes(other));
  const locations = new Map(
    [skill, ...copies].flatMap((each) => each.locations).map((place) => [place.file, place]),
  );
  return {
    ...common(
      skill,
      skill.sourceTrust,
      "Load it with load_skill and follow it; there is no need to activate it.",
    ),
    variants: Array.from(locations.values(), ({ store, file }) => ({
      store,
      path: dirname(file),
      skill_md: file,
    })),
    schema_version: 1,
    source_id: skill.source,
    origin_store: skill.source,
    version: skill.version,
    tags: skill.tags,
    compatible_agents: skill.compatibleAgents,
    requirements: skill.requirements,
    content_hash: skill.revision,
    row_hash: `sha256:${sha256([skill.id, skill.revision, skill.sourcePath].join("\n"))}`,
    legacy_ids: [skill.legacyId],
    source_trust_status: skill.sourceTrust,
    installation_state: (skill.archived ? "archived" : "available") as "archived" | "available" | "broken",
    alternate_versions: versions.map(({ id, sourcePath, availability }) => ({
      id,
      source_path: sourcePath,
      availability,
    })),
  };
}

function describeTool(tool: Tool) {
  const { probed, server, variants } = tool;
  const usage = `Call ${probed ? "it" : "its tools"} through the MCP server "${server}", in an agent that has it enabled.`;
  return {
    ...common(tool, "unscanned", usage),
    variants,
    ...(probed && {
      input_schema: probed.inputSchema,
      config_fingerprint: probed.configFingerprint,
      probed_at_epoch: probed.probedAtEpoch,
    }),
  };
}

function describePlugin(plugin: Plugin) {
  return {
    ...common(plugin, "unscanned", "Use it in an agent that has it enabled."),
    variants: plugin.variants,
  };
}

function common<T extends Capability>(record: T, trust: TrustState, usage: string) {
  const { id, name, description, category, availability, aliases } = record;
  const isDescribed = description !== "" && !/^(MCP server|Plugin): /.test(description);
  return {
    id,
    type: record.type as T["type"],
    name,
    description: clip(description, DESCRIPTION_LENGTH),
    category,
    source_path: record.sourcePath,
    availability,
    aliases,
    quality: Number(isDescribed),
    trust_status: trust,
    usage,
  };
}
