/** With a model on, each lesson's words are embedded too, so that a query need not repeat them to the letter. */

import type { Embeddings } from "../catalog/embeddings.js";
import type { Context } from "../context.js";
import type { Database } from "../disk/sqlite.js";
import { quantise } from "../search/meaning/vector-store.js";
import { heaviestWords } from "./lessons.js";
import { changeStore, hasVectors, orNothing, readStore } from "./store.js";

const WORDS = 40;
/** A search embeds at most this many lessons before it answers. */
const CATCH_UP = 64;

/** The triggers drop a vector with its words, whichever release changes them. */
const TABLE = `
  CREATE TABLE vectors (lesson INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
  CREATE TRIGGER forgotten AFTER DELETE ON lessons BEGIN DELETE FROM vectors WHERE lesson = old.id; END;
  CREATE TRIGGER taught AFTER UPDATE OF examples ON lessons
    BEGIN DELETE FROM vectors WHERE lesson = old.id; END`;

/** Embeds the lessons that have no vector of this model. A store that cannot be written stays without. */
export async function embedLessons(context: Context, embeddings: Embeddings): Promise<void> {
  const { digest } = embeddings;
  try {
    if (!readStore(context, (db) => !hasVectors(db) || unembedded(db, digest).length > 0)) return;
    const lessons = changeStore(context, (db) => {
      if (!hasVectors(db)) db.exec(TABLE);
      db.prepare("DELETE FROM vectors WHERE model != ?").run(digest);
      const wordsOf = heaviestWords(db, WORDS);
      return unembedded(db, digest).map((lesson) => ({ ...lesson, text: wordsOf(lesson.id).join(" ") }));
    });
    for (const lesson of lessons)
      lesson.vector = new Uint8Array(quantise(await embeddings.of(lesson.text)).buffer);
    changeStore(context, (db) => {
      // Only if the lesson is still as it was read.
      const add = db.prepare(
        "REPLACE INTO vectors SELECT id, ?, ? FROM lessons WHERE key = ? AND examples = ?",
      );
      for (const { vector, key, examples } of lessons) add.run(digest, vector, key, examples);
    });
  } catch (error) {
    orNothing(error);
  }
}

function unembedded(db: Database, model: string) {
  const query = `SELECT id, key, examples FROM lessons
    WHERE id NOT IN (SELECT lesson FROM vectors WHERE model = ?) LIMIT ${CATCH_UP}`;
  return db.prepare(query).all(model);
}
