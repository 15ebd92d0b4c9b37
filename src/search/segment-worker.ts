// The second thread of segment-thread.ts.

import { workerData } from "node:worker_threads";
import { SegmentBuilder } from "./segment-builder.js";
import type { Documents, ThreadAnswer, ThreadData } from "./segment-thread.js";

const { port, answers }: ThreadData = workerData;
const builder = new SegmentBuilder();

function answer(message: ThreadAnswer): void {
  const postings = "segment" in message ? message.segment?.postings.buffer : undefined;
  port.postMessage(message, postings instanceof ArrayBuffer ? [postings] : []);
  Atomics.add(answers, 0, 1);
  Atomics.notify(answers, 0);
}

port.on("message", (batch: Documents | null) => {
  try {
    answer(
      batch ? { profiles: batch.flatMap(([doc, document]) => builder.add(doc, document)) } : builder.finish(),
    );
  } catch (error) {
    answer({ error });
  }
});
answer({});
