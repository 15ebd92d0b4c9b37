import { basename, dirname } from "node:path";
import { unique } from "../collections.js";
import { sha256 } from "../disk/hash.js";
import { changeIndex } from "../search/index-writer.js";
import { withThreadedBuilder } from "../search/segment-thread.js";
import { fold } from "../text.js";
import { type Capability, isCopy } from "./capability.js";
import type { NumberText, Row } from "./entry.js";
import type { Store } from "./store.js";

/** Makes a part's records equal to those that `read` gives, touching only the rows and texts that differ. */
export function writeRecords<Read extends { rows: Row[] }>(
  store: Store,
  part: string,
  read: (numberText: NumberText) => Read,
): Read {
  return withThreadedBuilder((builder) =>
    changeIndex(
      store.db,
      ({ add, remove }) => {
        const result = read((key, text) => {
          const known = store.sql("SELECT doc FROM documents WHERE key = ?").get(key);
          if (known) return known.doc;
          const doc = Number(store.sql("INSERT INTO documents VALUES (NULL, ?)").run(key).lastInsertRowid);
          add(doc, text());
          return doc;
        });
        writeRows(store, part, result.rows);
        const orphans = store.sql(
          "DELETE FROM documents WHERE doc NOT IN (SELECT doc FROM records) RETURNING doc",
        );
        remove(orphans.all().map(({ doc }) => doc));
        return result;
      },
      builder,
    ),
  );
}

function writeRows(store: Store, part: string, rows: Row[]): void {
  // By digest, since the rows of a large library would not fit in memory twice.
  const obsolete = new Map<string, number>();
  for (const stored of store
    .sql("SELECT row, precedence, doc, json FROM records WHERE part = ?")
    .iterate(part)) {
    obsolete.set(sha256(`${stored.precedence} ${stored.doc} ${stored.json}`), stored.row);
  }
  for (const { record, precedence, doc } of rows) {
    const json = JSON.stringify(record);
    if (obsolete.size > 0 && obsolete.delete(sha256(`${precedence} ${doc} ${json}`))) continue;
    const { id, type, name, project = null } = record;
    const { lastInsertRowid: row } = store
      .sql("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(part, id, type, fold(name), Number(isCopy(record)), project, precedence, doc, json);
    // The binding cuts a text at a NUL, which can make two IDs one.
    for (const folded of foldedIds(record))
      store.sql("INSERT OR IGNORE INTO ids VALUES (?, ?)").run(folded, row);
    for (const folded of otherFolderNames(record))
      store.sql("INSERT INTO folder_names VALUES (?, ?)").run(folded, row);
  }
  for (const row of obsolete.values()) {
    const { json } = store.sql("DELETE FROM records WHERE row = ? RETURNING json").get(row);
    const record = JSON.parse(json);
    for (const name of otherFolderNames(record))
      store.sql("DELETE FROM folder_names WHERE folded_name = ? AND row = ?").run(name, row);
    for (const id of foldedIds(record))
      store.sql("DELETE FROM ids WHERE folded_id = ? AND row = ?").run(id, row);
  }
}

function foldedIds({ id, otherIds }: Capability): string[] {
  return unique([id, ...otherIds].map(fold));
}

/** Some clients list a skill under its folder's name, where that differs from its own. */
function otherFolderNames(record: Capability): string[] {
  if (record.type !== "skill") return [];
  const names = record.locations.map(({ file }) => fold(basename(dirname(file))));
  return unique(names).filter((name) => name !== fold(record.name));
}
