// A large library's texts are analysed on a second thread while the first goes on reading. The index is written in
// one synchronous transaction, so the first thread waits for answers instead of listening for them.

import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { CapfindError } from "../errors.js";
import type { SearchDocument } from "./document.js";
import { type Builder, type Profiles, SegmentBuilder } from "./segment-builder.js";

export type Documents = [doc: number, SearchDocument][];
/** The thread answers once when it has started, once for each batch, and with the segment when it is sent `null`. */
export type ThreadAnswer = Partial<ReturnType<Builder["finish"]>> | { error: unknown };
export interface ThreadData {
  port: MessagePort;
  /** How many answers it has given. */
  answers: Int32Array;
}

/** Only a build has it. */
const SCRIPT = join(import.meta.dirname, "segment-worker.js");

/** In characters of text. Less than `first` takes no longer to analyse than a thread takes to start. */
const BATCH = { first: 2_000_000, later: 250_000 };
/** Bounds the text that is held in memory. */
const MAX_UNANSWERED = 64;
/** V8 would reserve far more for compiled code, and ends the whole process where address space is limited. */
const LIMITS = { codeRangeSizeMb: 16 };
const WAIT_MS = { start: 1000, answer: 120_000 };

/** Gives `use` a builder that takes a second thread if there is much text, and this one otherwise. */
export function withThreadedBuilder<T>(use: (builder: Builder) => T): T {
  const builder = new ThreadedBuilder();
  try {
    return use(builder);
  } finally {
    builder.close();
  }
}

class ThreadedBuilder implements Builder {
  #batch: Documents = [];
  #characters = 0;
  #destination?: Thread | SegmentBuilder;

  add(doc: number, document: SearchDocument): Profiles {
    this.#batch.push([doc, document]);
    this.#characters += document.description.length + document.body.length;
    if (this.#characters < (this.#destination ? BATCH.later : BATCH.first)) return [];
    this.#destination ??= Thread.start() ?? new SegmentBuilder();
    return this.#send(this.#destination);
  }

  finish(): ReturnType<Builder["finish"]> {
    this.#destination ??= new SegmentBuilder();
    const earlier = this.#send(this.#destination);
    const { profiles, segment } = this.#destination.finish();
    return { profiles: [...earlier, ...profiles], segment };
  }

  close(): void {
    if (this.#destination instanceof Thread) this.#destination.stop();
  }

  #send(destination: Thread | SegmentBuilder): Profiles {
    const batch = this.#batch;
    this.#batch = [];
    this.#characters = 0;
    return destination instanceof Thread
      ? destination.analyse(batch)
      : batch.flatMap(([doc, document]) => destination.add(doc, document));
  }
}

class Thread {
  readonly #answers = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #port: MessagePort;
  readonly #worker: Worker;
  #owed = 1;

  /** Nothing on one core, or where threads are forbidden or do not start. */
  static start(): Thread | undefined {
    if (availableParallelism() < 2 || !existsSync(SCRIPT) || process.permission?.has("worker") === false)
      return undefined;
    const thread = new Thread();
    if (thread.#waitFor(1, WAIT_MS.start)) return thread;
    thread.stop();
    return undefined;
  }

  private constructor() {
    const { port1, port2 } = new MessageChannel();
    const workerData: ThreadData = { port: port2, answers: this.#answers };
    this.#port = port1;
    this.#worker = new Worker(SCRIPT, {
      workerData,
      transferList: [port2],
      execArgv: [],
      resourceLimits: LIMITS,
    });
    // Its failure has shown by then, as a missing answer.
    this.#worker.on("error", () => {});
  }

  analyse(batch: Documents): Profiles {
    return this.#ask(batch, MAX_UNANSWERED).flatMap(({ profiles = [] }) => profiles);
  }

  finish(): ReturnType<Builder["finish"]> {
    const answers = this.#ask(null, 0);
    const segment = answers.at(-1)?.segment;
    if (!segment) throw stalled();
    // Its memory is free before the segment is stored.
    this.stop();
    return { profiles: answers.flatMap(({ profiles = [] }) => profiles), segment };
  }

  stop(): void {
    this.#port.close();
    void this.#worker.terminate();
  }

  /** Gives the answers that have come. */
  #ask(message: Documents | null, unanswered: number) {
    this.#port.postMessage(message);
    if (!this.#waitFor(++this.#owed - unanswered, WAIT_MS.answer)) throw stalled();
    const answers = [];
    for (let next = receiveMessageOnPort(this.#port); next; next = receiveMessageOnPort(this.#port)) {
      const answer: ThreadAnswer = next.message;
      if ("error" in answer) throw answer.error;
      answers.push(answer);
    }
    return answers;
  }

  #waitFor(count: number, waitMs: number): boolean {
    for (let given = Atomics.load(this.#answers, 0); given < count; given = Atomics.load(this.#answers, 0))
      if (Atomics.wait(this.#answers, 0, given, waitMs) === "timed-out") return false;
    return true;
  }
}

function stalled(): CapfindError {
  const hint = "It may have run out of memory. Run `capfind refresh` again.";
  return new CapfindError("EXECUTION_FAILED", "The thread that indexes text stopped answering.", hint);
}
