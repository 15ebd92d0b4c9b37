// Each update appends a segment of posting lists and flags the documents that it removes, so its cost follows
// the size of the change. Segments are merged as they pile up, which keeps their number logarithmic.

import type { Database } from "../disk/sqlite.js";
import { CapfindError } from "../errors.js";
import { termOf } from "./analyze.js";
import type { IndexChange } from "./document.js";
import { asPostings, IndexReader, type IndexState } from "./index-reader.js";
import { joinPostings, MAX_DOC, type Postings } from "./postings.js";
import { SegmentBuilder } from "./segment-builder.js";

/** A segment stays apart while it is this many times as large as all the newer ones together. */
const SEGMENT_RATIO = 4;

/** Everything is rewritten once removed documents number this share of the live ones. */
const MAX_REMOVED_SHARE = 0.25;

export const SCHEMA = `
  CREATE TABLE text_state (version TEXT, documents INTEGER NOT NULL, last_doc INTEGER NOT NULL, removed BLOB);
  INSERT INTO text_state VALUES ('', 0, -1, NULL);
  CREATE TABLE text_documents (
    doc INTEGER PRIMARY KEY, name_terms TEXT NOT NULL, ruled_out TEXT NOT NULL, pairs BLOB NOT NULL,
    wording BLOB NOT NULL);
  CREATE TABLE text_segments (id INTEGER PRIMARY KEY, documents INTEGER NOT NULL);
  CREATE TABLE text_postings (
    segment INTEGER NOT NULL, term TEXT NOT NULL, postings BLOB NOT NULL, UNIQUE (segment, term));
  CREATE TABLE text_spellings (word TEXT PRIMARY KEY, term TEXT NOT NULL) WITHOUT ROWID`;

interface Segment {
  id: number;
  documents: number;
}

export function writeChange(db: Database, { remove, add }: IndexChange): void {
  const state = new IndexReader(db).state();
  removeDocuments(db, state, remove);
  addDocuments(db, state, add);
  compact(db, state);
  const removed = state.removed.length > 0 ? state.removed : null;
  db.prepare(
    "UPDATE text_state SET version = hex(randomblob(8)), documents = ?, last_doc = ?, removed = ?",
  ).run(state.documents, state.lastDoc, removed);
}

function removeDocuments(db: Database, state: IndexState, docs: number[]): void {
  const forget = db.prepare("DELETE FROM text_documents WHERE doc = ?");
  const gone = docs.filter((doc) => forget.run(doc).changes > 0);
  if (gone.length === 0) return;
  const removed = new Uint8Array(state.lastDoc + 1);
  removed.set(state.removed);
  for (const doc of gone) removed[doc] = 1;
  state.removed = removed;
  state.documents -= gone.length;
}

function addDocuments(db: Database, state: IndexState, documents: IndexChange["add"]): void {
  const remember = db.prepare("INSERT INTO text_documents VALUES (?, ?, ?, ?, ?)");
  const builder = new SegmentBuilder();
  for (const [doc, document] of documents) {
    if (doc <= state.lastDoc) throw new RangeError(`Document ${doc} comes after ${state.lastDoc}.`);
    if (doc > MAX_DOC) {
      const message = "The index has used up its document numbers.";
      throw new CapfindError("INDEX_FULL", message, "Delete the index file; the next search rebuilds it.");
    }
    const { nameTerms, ruledOut, pairs, wording } = builder.add(doc, document);
    remember.run(doc, nameTerms.join(" "), ruledOut.join(" "), pairs, new Uint8Array(wording.buffer));
    state.lastDoc = Math.max(state.lastDoc, doc);
  }
  if (builder.documents === 0) return;
  state.documents += builder.documents;
  writeSegment(db, builder.documents, builder.lists());
  const learn = db.prepare("INSERT OR IGNORE INTO text_spellings VALUES (?, ?)");
  for (const word of builder.spellings()) learn.run(word, termOf(word));
}

function compact(db: Database, state: IndexState): void {
  const segments: Segment[] = db.prepare("SELECT id, documents FROM text_segments ORDER BY id").all();
  const wasteful = sizeOf(segments) - state.documents > MAX_REMOVED_SHARE * state.documents;
  const first = segments.findIndex(
    ({ documents }, at) => documents < SEGMENT_RATIO * sizeOf(segments.slice(at + 1)),
  );
  if (wasteful || first === 0) {
    merge(db, segments, state.documents, state.removed);
    db.exec("DELETE FROM text_spellings WHERE term NOT IN (SELECT term FROM text_postings)");
    state.removed = new Uint8Array(0);
  } else if (first > 0) {
    const newest = segments.slice(first);
    merge(db, newest, sizeOf(newest), state.removed);
  }
}

/** Replaces the newest segments with one. */
function merge(db: Database, segments: Segment[], documents: number, removed: Uint8Array): void {
  const range = [segments[0]?.id, segments.at(-1)?.id];
  const rows: Iterable<{ term: string; postings: Uint8Array }> = db
    .prepare("SELECT term, postings FROM text_postings WHERE segment BETWEEN ? AND ? ORDER BY segment")
    .iterate(...range);
  const parts = new Map<string, Postings[]>();
  for (const { term, postings } of rows) parts.set(term, [...(parts.get(term) ?? []), asPostings(postings)]);

  db.prepare("DELETE FROM text_postings WHERE segment BETWEEN ? AND ?").run(...range);
  db.prepare("DELETE FROM text_segments WHERE id BETWEEN ? AND ?").run(...range);
  if (documents === 0) return;
  const lists = Array.from(parts, ([term, lists]) => [term, joinPostings(lists, removed)] as const);
  writeSegment(db, documents, lists);
}

function writeSegment(db: Database, documents: number, lists: Iterable<readonly [string, Postings]>): void {
  const segment = db
    .prepare("INSERT INTO text_segments (documents) VALUES (?)")
    .run(documents).lastInsertRowid;
  const insert = db.prepare("INSERT INTO text_postings VALUES (?, ?, ?)");
  for (const [term, postings] of lists) {
    if (postings.length === 0) continue;
    insert.run(segment, term, new Uint8Array(postings.buffer, postings.byteOffset, postings.byteLength));
  }
}

function sizeOf(segments: Segment[]): number {
  return segments.reduce((sum, { documents }) => sum + documents, 0);
}
