// Each update appends a segment of posting lists and flags the documents that it removes, so its cost follows
// the size of the change. Segments are merged as they pile up, which keeps their number logarithmic.

import type { Database } from "../disk/sqlite.js";
import { CapfindError } from "../errors.js";
import { termOf } from "./analyze.js";
import type { SearchDocument } from "./document.js";
import { asPostings, IndexReader, type IndexState } from "./index-reader.js";
import { countInHead, joinPostings, MAX_DOC, type Postings } from "./postings.js";
import { type Builder, type Profiles, type Segment, SegmentBuilder } from "./segment-builder.js";

/** A segment stays apart while it is this many times as large as all the newer ones together. */
const SEGMENT_RATIO = 4;

/** Everything is rewritten once removed documents number this share of the live ones. */
const MAX_REMOVED_SHARE = 0.25;

interface StoredSegment {
  id: number;
  documents: number;
}

export interface IndexChange {
  /** Each number is higher than all before it, those of earlier changes included. */
  add(doc: number, document: SearchDocument): void;
  remove(docs: number[]): void;
}

/** Call it inside a transaction. */
export function changeIndex<T>(
  db: Database,
  make: (change: IndexChange) => T,
  builder: Builder = new SegmentBuilder(),
): T {
  const state = new IndexReader(db).state();
  const insert = db.prepare("INSERT INTO text_documents VALUES (?, ?, ?, ?, ?)");
  const remember = (profiles: Profiles) => {
    for (const [doc, { nameTerms, ruledOut, pairs, wording }] of profiles)
      insert.run(doc, nameTerms.join(" "), ruledOut.join(" "), pairs, bytesOf(wording));
  };
  let added = 0;
  const removals: number[][] = [];
  const result = make({
    add(doc, document) {
      claim(state, doc);
      remember(builder.add(doc, document));
      added++;
    },
    remove: (docs) => removals.push(docs),
  });

  if (added > 0) {
    const { profiles, segment } = builder.finish();
    remember(profiles);
    writeSegment(db, added, segment);
    const learn = db.prepare("INSERT OR IGNORE INTO text_spellings VALUES (?, ?)");
    for (const word of segment.spellings) learn.run(word, termOf(word));
    state.documents += added;
  }
  if (added + removeDocuments(db, state, removals.flat()) === 0) return result;
  compact(db, state);
  db.prepare(
    "UPDATE text_state SET version = hex(randomblob(8)), documents = ?, last_doc = ?, removed = ?",
  ).run(state.documents, state.lastDoc, state.removed.length > 0 ? state.removed : null);
  return result;
}

function claim(state: IndexState, doc: number): void {
  if (doc <= state.lastDoc) throw new RangeError(`Document ${doc} comes after ${state.lastDoc}.`);
  if (doc > MAX_DOC) {
    const message = "The index has used up its document numbers.";
    throw new CapfindError("INDEX_FULL", message, "Delete the index file; the next search rebuilds it.");
  }
  state.lastDoc = doc;
}

/** Gives how many there were. */
function removeDocuments(db: Database, state: IndexState, docs: number[]): number {
  const forget = db.prepare("DELETE FROM text_documents WHERE doc = ?");
  const gone = docs.filter((doc) => forget.run(doc).changes > 0);
  if (gone.length === 0) return 0;
  const removed = new Uint8Array(state.lastDoc + 1);
  removed.set(state.removed);
  for (const doc of gone) removed[doc] = 1;
  state.removed = removed;
  state.documents -= gone.length;
  return gone.length;
}

function compact(db: Database, state: IndexState): void {
  const segments: StoredSegment[] = db.prepare("SELECT id, documents FROM text_segments ORDER BY id").all();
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
function merge(db: Database, segments: StoredSegment[], documents: number, removed: Uint8Array): void {
  const range = [segments[0]?.id, segments.at(-1)?.id];
  const rows: Iterable<{ term: string; postings: Uint8Array }> = db
    .prepare("SELECT term, postings FROM text_postings WHERE segment BETWEEN ? AND ? ORDER BY segment")
    .iterate(...range);
  const parts = new Map<string, Postings[]>();
  for (const { term, postings } of rows) parts.set(term, [...(parts.get(term) ?? []), asPostings(postings)]);

  db.prepare("DELETE FROM text_postings WHERE segment BETWEEN ? AND ?").run(...range);
  db.prepare("DELETE FROM text_segments WHERE id BETWEEN ? AND ?").run(...range);
  if (documents === 0) return;
  const lists = Array.from(parts.values(), (each) => joinPostings(each, removed));
  let end = 0;
  const ends = Int32Array.from(lists, ({ length }) => (end += length));
  writeSegment(db, documents, {
    terms: [...parts.keys()],
    postings: joinPostings(lists, new Uint8Array(0)),
    ends,
  });
}

/** In one statement, since a call for each of 100,000 terms would take longer than storing them. */
function writeSegment(
  db: Database,
  documents: number,
  { terms, postings, ends }: Omit<Segment, "spellings">,
): void {
  const segment = db
    .prepare("INSERT INTO text_segments (documents) VALUES (?)")
    .run(documents).lastInsertRowid;
  const bytes = Uint32Array.BYTES_PER_ELEMENT;
  const places = terms.flatMap((term, at) => {
    const [start = 0, end = 0] = [ends[at - 1], ends[at]];
    return end > start
      ? [[term, countInHead(postings.subarray(start, end)), 1 + bytes * start, bytes * (end - start)]]
      : [];
  });
  db.prepare(
    "INSERT INTO text_postings SELECT ?, value ->> 0, value ->> 1, substr(?, value ->> 2, value ->> 3) FROM json_each(?)",
  ).run(segment, bytesOf(postings), JSON.stringify(places));
}

function sizeOf(segments: StoredSegment[]): number {
  return segments.reduce((sum, { documents }) => sum + documents, 0);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
