import type { Context } from "../context.js";
import { CapfindError } from "../errors.js";
import type { Meaning } from "../search/document.js";
import { Embedder } from "../search/meaning/embedder.js";
import {
  type Calibration,
  calibrate,
  embedHeading,
  type Heading,
  meaningOf,
  understands,
} from "../search/meaning/meaning.js";
import type { Model } from "../search/meaning/settings.js";
import { VectorIndex } from "../search/meaning/vector-index.js";
import { VectorStore } from "../search/meaning/vector-store.js";
import { plural } from "../text.js";
import type { Progress } from "./progress.js";
import type { CatalogView } from "./view.js";

/** Vectors are saved this many at a time, so an interrupted run loses about a second of work. */
const BATCH = 64;

/** A search embeds at most this many new texts itself before it answers. */
const CATCH_UP = 64;

export interface Coverage {
  embedded: number;
  total: number;
}

/** What it needs of the catalog. */
interface IndexReader {
  context: Context;
  read<T>(use: (view: CatalogView) => T): Promise<T>;
}

/** A loaded model, and a vector for each text in the catalog. */
export class Embeddings {
  private loaded?: { version: string; index: VectorIndex };

  private constructor(
    private readonly catalog: IndexReader,
    private readonly embedder: Embedder,
    private readonly calibration: Calibration,
    private readonly store: VectorStore,
    /** Of the model. */
    readonly digest: string,
  ) {}

  static async load(catalog: IndexReader, model: Model): Promise<Embeddings> {
    const embedder = await Embedder.load(catalog.context, model);
    return new Embeddings(
      catalog,
      embedder,
      await calibrate(embedder),
      new VectorStore(catalog.context, model),
      model.digest,
    );
  }

  of(text: string): Promise<Float32Array> {
    return this.embedder.document(text);
  }

  /** Embeds the texts that have no vector yet, and forgets those that are gone. */
  async update(onProgress?: Progress): Promise<void> {
    const { keys, missing } = await this.survey(Number.POSITIVE_INFINITY);
    await this.embed(missing, onProgress);
    this.store.keepOnly([...keys.values()]);
  }

  /** Lets `use` read the catalog knowing what `query` means, unless the model lacks its language. */
  async read<T>(query: string, use: (view: CatalogView, meaning?: Meaning) => T): Promise<T> {
    if (!understands(this.calibration, query)) return this.catalog.read(use);
    const vector = await this.embedder.query(query);
    const { loaded } = this;
    const answer = await this.catalog.read((view) =>
      loaded?.version === view.text.version()
        ? { value: use(view, meaningOf(vector, loaded.index, this.calibration)) }
        : undefined,
    );
    if (answer) return answer.value;
    const index = await this.catchUp();
    return this.catalog.read((view) => use(view, meaningOf(vector, index, this.calibration)));
  }

  private async catchUp(): Promise<VectorIndex> {
    const { version, keys, missing, unembedded } = await this.survey(CATCH_UP);
    await this.embed(missing);
    if (unembedded > missing.length) {
      throw new CapfindError(
        "EMBEDDING_INCOMPLETE",
        `The model has ${plural(unembedded - missing.length, "more description")} to read.`,
        "Run `capfind refresh` to finish.",
      );
    }
    const stored = this.store.all();
    const vectors = new Map<number, Int8Array>();
    for (const [doc, key] of keys) {
      const vector = stored.get(key);
      if (vector) vectors.set(doc, vector);
    }
    this.loaded = { version, index: new VectorIndex(vectors) };
    return this.loaded.index;
  }

  /** The catalog's texts, and up to `limit` of those that have no vector. */
  private survey(limit: number) {
    const stored = this.store.keys();
    return this.catalog.read((view) => {
      const keys = view.textKeys();
      const unembedded = [...keys].filter(([, key]) => !stored.has(key));
      const missing = unembedded.slice(0, limit).map(([doc, key]) => ({ key, heading: view.headingOf(doc) }));
      return { version: view.text.version(), keys, missing, unembedded: unembedded.length };
    });
  }

  private async embed(texts: { key: string; heading: Heading }[], onProgress?: Progress): Promise<void> {
    for (let start = 0; start < texts.length; start += BATCH) {
      const vectors = new Map<string, Float32Array>();
      for (const { key, heading } of texts.slice(start, start + BATCH)) {
        vectors.set(key, await embedHeading(this.embedder, heading));
        onProgress?.(start + vectors.size, texts.length);
      }
      this.store.add(vectors);
    }
  }
}

/** How much of the catalog has vectors. It does not load the model. */
export function coverageOf(context: Context, view: CatalogView, model: Model): Coverage {
  const stored = new VectorStore(context, model).keys();
  const keys = [...view.textKeys().values()];
  return { embedded: keys.filter((key) => stored.has(key)).length, total: keys.length };
}
