/** Turns the files that a survey found into records: one for each real file, with all its locations. */

import { basename, dirname, relative, sep } from "node:path";
import { sideFileTraits, traitsOf } from "../agents/traits.js";
import { groupBy, unique } from "../collections.js";
import { ConfigReader } from "../config/config-reader.js";
import { sha256 } from "../disk/hash.js";
import { ifPresent } from "../disk/read.js";
import { ABSENT, stampOf } from "../disk/stamps.js";
import { type Diagnostic, skipped } from "../errors.js";
import { isSkillFileName, parseSkill, readSkill, readSkillBytes, revisionOf } from "../skill/parse.js";
import type { ArchiveOrigin } from "./archive-origins.js";
import { ON_DEMAND, type Skill, TOP_LEVEL } from "./capability.js";
import { markCopies } from "./copies.js";
import type { NumberText, Row } from "./entry.js";
import { skillId } from "./ids.js";
import { headingsIn } from "./pages.js";
import type { Progress } from "./progress.js";
import type { Readings } from "./readings.js";
import type { Root } from "./roots.js";
import { assignIds } from "./skill-ids.js";
import type { Sighting, Survey } from "./survey.js";

export interface SkillRows {
  rows: Row[];
  diagnostics: Diagnostic[];
  /** The folders whose other files were compared, to tell copies from look-alikes. */
  compared: string[];
}

interface Indexing {
  readings: Readings;
  numberText: NumberText;
  onProgress?: Progress;
}

/** Each text is handed on as soon as it is read, since the bodies of a large library do not fit in memory together. */
export function skillRows(
  { roots, sightings }: Survey,
  origins: Map<string, ArchiveOrigin>,
  { readings, numberText, onProgress }: Indexing,
): SkillRows {
  const diagnostics: Diagnostic[] = [];
  const rows: (Row & { record: Skill })[] = [];
  const files = Array.from(
    groupBy(sightings, ({ realFile, root }) => `${root.project}\0${realFile}`).values(),
    (group) => {
      // The real folder decides the ID, so that linking a skill into an earlier store does not rename it.
      const owner = group.find(({ viaLink }) => !viaLink) ?? group[0];
      return { owner, group, precedence: roots.indexOf(owner.root) };
    },
  ).sort((a, b) => a.precedence - b.precedence);
  for (const [index, { owner, group, precedence }] of files.entries()) {
    const read = readSkillAt(owner, group, readings, diagnostics);
    if (read) rows.push({ record: read.skill, precedence, doc: numberSkill(read, numberText) });
    onProgress?.(index, files.length);
  }
  const skills = rows.map(({ record }) => record);
  assignIds(skills, origins);
  return { rows, diagnostics, compared: markCopies(skills, readings) };
}

interface ReadSkill {
  skill: Skill;
  headings: string[];
  /** Absent if the file is unchanged, and so was not opened. */
  body?: string;
}

function readSkillAt(
  owner: Sighting,
  group: Sighting[],
  readings: Readings,
  diagnostics: Diagnostic[],
): ReadSkill | undefined {
  const readSideFile = (path: string) => {
    const stamp = stampOf(path);
    return stamp === ABSENT
      ? undefined
      : readings.get(path, stamp, () => new ConfigReader().read(path) ?? {});
  };
  try {
    let body: string | undefined;
    const facts = readings.get(owner.file, owner.stamp, () => {
      const read = factsAndBody(owner.file);
      body = read.body;
      return read.facts;
    });
    if (owner.flat && !facts.hasFrontmatter) {
      diagnostics.push(notASkill(owner.file));
      return undefined;
    }
    diagnostics.push(...facts.diagnostics);
    const traits = { ...facts.traits, ...sideFileTraits(dirname(owner.realFile), readSideFile) };
    return {
      skill: skillOf(owner, group, { ...facts, traits }),
      headings: headingsOf(owner, readings),
      body,
    };
  } catch (error) {
    diagnostics.push(skipped(owner.file, error));
    return undefined;
  }
}

type Facts = ReturnType<typeof factsAndBody>["facts"];

function factsAndBody(file: string) {
  const bytes = readSkillBytes(file);
  const parsed = parseSkill(bytes, file);
  const { frontmatter, keyLines: _lines, body, bodyLine: _line, ...fields } = parsed;
  const facts = {
    ...fields,
    traits: traitsOf(parsed),
    revision: revisionOf(bytes),
    hasFrontmatter: frontmatter !== undefined,
  };
  return { facts, body };
}

function headingsOf({ file, pages, pagesStamp }: Sighting, readings: Readings): string[] {
  return pages.length === 0 ? [] : readings.get(`${file}#pages`, sha256(pagesStamp), () => headingsIn(pages));
}

function skillOf(owner: Sighting, group: Sighting[], facts: Facts): Skill {
  const { diagnostics: _diagnostics, hasFrontmatter: _has, ...fields } = facts;
  const stores = unique(group.filter(({ root }) => root.isStore).map(({ root }) => root.id));
  return {
    type: "skill",
    id: "",
    legacyId: "",
    otherIds: [],
    ...fields,
    category: categoryOf(owner),
    sourcePath: owner.file,
    availability: stores.length > 0 ? stores : [ON_DEMAND],
    aliases: [],
    project: owner.root.project,
    source: owner.root.id,
    sourceTrust: owner.root.trust,
    realFile: owner.realFile,
    folder: owner.flat ? null : dirname(owner.realFile),
    stamp: owner.stamp,
    fingerprint: facts.revision,
    isCopy: false,
    archived: owner.root.id === "archive",
    locations: group.map(({ root, file, viaLink, isLinkedFile }) => ({
      store: root.id,
      root: root.path,
      file,
      viaLink,
      isLinkedFile,
    })),
  };
}

function categoryOf({ root, file, flat }: Sighting): string {
  const [first = "", ...below] = relative(root.path, dirname(file)).split(sep);
  const isNested = flat ? first !== "" : below.length > 0 || first.startsWith(".");
  return isNested ? first : TOP_LEVEL;
}

function numberSkill({ skill, headings, body }: ReadSkill, numberText: NumberText): number {
  const { name, description, tags, aliases, revision, sourcePath } = skill;
  // An archive's batch says nothing about the skill, and archiving must not change how it ranks.
  const category = skill.archived || skill.category === TOP_LEVEL ? "" : skill.category;
  // On a line of its own, which `CatalogView.textKeys` leaves out: vectors do not depend on it.
  const headingsKey = headings.length > 0 ? `\n${sha256(headings.join("\n"))}` : "";
  return numberText(JSON.stringify([revision, name, category]) + headingsKey, () => ({
    kind: "skill",
    name,
    description,
    tags,
    aliases,
    category,
    body: body ?? ifPresent(() => readSkill(sourcePath).body) ?? "",
    headings,
  }));
}

function notASkill(path: string): Diagnostic {
  const detail = `${basename(path)} has no frontmatter, so it was not taken for a skill.`;
  return {
    level: "info",
    code: "NOT_A_SKILL",
    path,
    detail,
    hint: "If it is one, give it a name and a description.",
  };
}

/** The record of a skill outside the library, for one look at it. */
export function draftSkill(file: string): Skill {
  const root: Root = { id: "draft", path: dirname(dirname(file)), trust: "unscanned" };
  const flat = !isSkillFileName(basename(file));
  const sighting = {
    root,
    file,
    realFile: file,
    flat,
    viaLink: false,
    stamp: stampOf(file),
    pages: [],
    pagesStamp: "",
  };
  const skill = skillOf(sighting, [sighting], factsAndBody(file).facts);
  return { ...skill, id: skillId(root.id, skill.name) };
}
