/** Brings parts of the index up to date. Everything here runs inside the store's write transaction. */

import { existsSync } from "node:fs";
import { installedPlugins } from "../agents/plugins.js";
import { projectSwitches, userSwitches } from "../agents/settings.js";
import { ConfigReader } from "../config/config-reader.js";
import type { Context } from "../context.js";
import { sha256 } from "../disk/hash.js";
import { haveMoved, type Stamps, stampOf, stampsOf } from "../disk/stamps.js";
import type { Diagnostic } from "../errors.js";
import { pluginServers, projectServers, userServers } from "../servers/configured.js";
import { type AgentFacts, agentFactsOf, pluginsOfProjects } from "./agent-facts.js";
import { type ArchiveOrigin, archiveOrigins } from "./archive-origins.js";
import { pluginEntries, serverEntries } from "./config-entries.js";
import { treeStamp } from "./copies.js";
import { type Entry, rowOf } from "./entry.js";
import { CONFIGS_PART, layoutOf, type PartState, SKILLS_PART, unindexedProject } from "./parts.js";
import { probedTools } from "./probe/entries.js";
import type { Progress } from "./progress.js";
import { Readings } from "./readings.js";
import { projectRoots, type Root, userRoots } from "./roots.js";
import { skillRows } from "./skill-entries.js";
import { sourcesPath } from "./sources.js";
import type { Store } from "./store.js";
import { surveyRoots } from "./survey.js";
import { writeRecords } from "./write-records.js";

/** What a part is made from. */
interface Scan {
  part: string;
  roots?: Root[];
  origins?: Map<string, ArchiveOrigin>;
  /** Records that do not come from `roots`. */
  entries?: Entry[];
  facts?: Record<string, AgentFacts>;
  watched: Stamps;
  expiresAt?: number;
  diagnostics: Diagnostic[];
}

/** Lets the next scan tell that nothing has changed without loading a record. */
interface Summary {
  roots: string;
  digest: string;
  compared: Stamps;
}

export function updateParts(store: Store, context: Context, parts: string[], onProgress?: Progress): void {
  const apply = (scan: Scan) => applyScan(store, context, scan, onProgress);
  if (parts.includes(SKILLS_PART) || parts.includes(CONFIGS_PART)) {
    const { reader, watched } = watchingReader();
    const installed = installedPlugins(context, reader);
    const facts = agentFactsOf((client) => userSwitches(context, client, reader), installed);
    const ofProjects = pluginsOfProjects(facts, installed);
    const plugins = [...installed, ...ofProjects];
    const { diagnostics } = reader;
    const servers = [...userServers(context, reader), ...pluginServers(ofProjects, reader)];
    const { entries: tools, expiresAt } = probedTools(context, servers, watched, diagnostics);
    const entries = [...serverEntries(servers), ...tools, ...pluginEntries(plugins)];
    apply({ part: CONFIGS_PART, entries, facts, watched, expiresAt, diagnostics });

    // Configs are rewritten all day, and matter to skills only when a root comes or goes.
    const sources = stampsOf([sourcesPath(context)]);
    const roots = userRoots(context, plugins, facts);
    if (
      parts.includes(SKILLS_PART) ||
      summaryOf(store, SKILLS_PART)?.roots !== sha256(JSON.stringify(roots))
    ) {
      apply(userSkills(context, roots, sources));
    }
  }
  for (const project of parts.filter((part) => part !== SKILLS_PART && part !== CONFIGS_PART)) {
    if (store.partState(project) || haveMoved(unindexedProject(project, "").watched))
      apply(projectScan(context, project));
  }
}

export function forgetMissingProjects(store: Store): void {
  for (const { name } of store
    .sql("SELECT name FROM parts WHERE name NOT IN (?, ?)")
    .all(SKILLS_PART, CONFIGS_PART)) {
    if (existsSync(name)) continue;
    writeRecords(store, name, () => ({ rows: [] }));
    new Readings(store, name).forgetUnused();
    store.sql("DELETE FROM agent_facts WHERE part = ?").run(name);
    store.sql("DELETE FROM scans WHERE part = ?").run(name);
    store.sql("DELETE FROM parts WHERE name = ?").run(name);
  }
}

/** Changes whenever a user-level record does. */
export function userDigest(store: Store): string {
  return sha256(JSON.stringify([SKILLS_PART, CONFIGS_PART].map((part) => summaryOf(store, part))));
}

function userSkills(context: Context, roots: Root[], sources: Stamps): Scan {
  const { reader, watched } = watchingReader();
  const origins = archiveOrigins(context, reader);
  return {
    part: SKILLS_PART,
    roots,
    origins,
    watched: { ...sources, ...watched },
    diagnostics: reader.diagnostics,
  };
}

function projectScan(context: Context, project: string): Scan {
  const { reader, watched } = watchingReader();
  const facts = agentFactsOf((client) => projectSwitches(context, client, project, reader));
  const namesPlugins = Object.values(facts).some(({ switches }) =>
    switches.some(({ plugins = {} }) => Object.values(plugins).includes(true)),
  );
  const plugins = namesPlugins ? pluginsOfProjects(facts, installedPlugins(context, reader)) : [];
  const servers = [...projectServers(context, project, reader), ...pluginServers(plugins, reader)];
  const { entries: tools, expiresAt } = probedTools(context, servers, watched);
  const entries = [...serverEntries(servers), ...tools, ...pluginEntries(plugins)];
  return {
    part: project,
    roots: projectRoots(project, plugins, facts),
    facts,
    entries,
    watched,
    expiresAt,
    diagnostics: reader.diagnostics,
  };
}

/** Each path is stamped before it is read, so a write in between shows as a change next time. */
function watchingReader(): { reader: ConfigReader; watched: Stamps } {
  const watched: Stamps = {};
  const reader = new ConfigReader((path) => {
    watched[path] ??= stampOf(path);
  });
  return { reader, watched };
}

function applyScan(store: Store, context: Context, scan: Scan, onProgress?: Progress): void {
  const { part, roots = [], origins = new Map(), entries = [], expiresAt } = scan;
  const survey = surveyRoots(roots);
  const digest = sha256(JSON.stringify([survey.digest, [...origins], entries, scan.diagnostics]));
  const before = summaryOf(store, part);
  if (
    before?.digest !== digest ||
    Object.entries(before.compared).some(([folder, stamp]) => treeStamp(folder) !== stamp)
  ) {
    const readings = new Readings(store, part);
    const skills = writeRecords(store, part, (numberText) => {
      const read = skillRows(survey, origins, { readings, numberText, onProgress });
      return { ...read, rows: [...read.rows, ...entries.map((entry) => rowOf(entry, numberText))] };
    });
    readings.forgetUnused();
    onProgress?.(1, 1);
    const compared = Object.fromEntries(skills.compared.map((folder) => [folder, treeStamp(folder)]));
    const summary: Summary = { roots: sha256(JSON.stringify(roots)), digest, compared };
    const diagnostics = [...scan.diagnostics, ...survey.diagnostics, ...skills.diagnostics];
    store
      .sql("REPLACE INTO scans VALUES (?, ?, ?)")
      .run(part, JSON.stringify(summary), JSON.stringify(diagnostics));
  }
  if (scan.facts) store.sql("REPLACE INTO agent_facts VALUES (?, ?)").run(part, JSON.stringify(scan.facts));
  const watched = { ...scan.watched, ...survey.watched };
  const state: PartState = {
    layout: layoutOf(context),
    watched,
    inner: survey.inner,
    expiresAt,
    scannedAt: context.now(),
  };
  store.sql("REPLACE INTO parts VALUES (?, ?)").run(part, JSON.stringify(state));
}

function summaryOf(store: Store, part: string): Summary | undefined {
  const row = store.sql("SELECT summary FROM scans WHERE part = ?").get(part);
  return row && JSON.parse(row.summary);
}
