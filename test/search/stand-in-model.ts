import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "../support/sandbox.js";

/** The stand-in model knows these words, and takes those of one group to mean the same. */
const CONCEPTS = [
  ["kiln", "pottery", "ceramics", "oven"],
  ["tide", "harbour", "sea", "ebb"],
  ["bread", "dough", "sourdough", "loaf"],
];

export const MODEL_FILES = {
  "onnx/model.onnx": "weights",
  "tokenizer.json": JSON.stringify({ concepts: CONCEPTS }),
};

/** Both packages, as far as capfind uses them. Each text that it reads is logged to `texts.log`. */
export function installStandInRuntime(library) {
  const folder = join(library, ".semantic", "runtime");
  writeFiles(join(folder, "node_modules"), {
    "@huggingface/tokenizers/index.js": `exports.Tokenizer = class {
      constructor({ concepts }) { this.concepts = concepts; }
      encode(text) {
        require("fs").appendFileSync(${JSON.stringify(join(folder, "texts.log"))}, text + "\\n");
        const ids = text.toLowerCase().split(/\\W+/).map((word) => this.concepts.findIndex((group) => group.includes(word)));
        return { ids: [-1, ...ids].map((id) => id + 1) };
      }
    };`,
    "onnxruntime-node/index.js": `exports.Tensor = class { constructor(type, data) { this.data = data; } };
    exports.InferenceSession = {
      async create(weights) {
        if (!String(weights).startsWith("weights")) throw new Error("protobuf parsing failed");
        return {
          inputNames: ["input_ids", "attention_mask"],
          outputNames: ["hidden"],
          async run({ input_ids: { data: ids } }) {
            const data = new Float32Array(ids.length * 40);
            ids.forEach((id, at) => { data[at * 40 + Number(id)] = id > 0 ? 1 : 0; });
            return { hidden: { data, dims: [1, ids.length, 40] } };
          },
        };
      },
    };`,
  });
  return join(folder, "texts.log");
}

/** A hub on the loopback interface that serves `files` as the model `test/tiny`. */
export async function serveModel(files = MODEL_FILES) {
  const requests = [];
  const listing = { sha: "abc", siblings: Object.keys(files).map((rfilename) => ({ rfilename })) };
  const server = createServer(({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    const body =
      url === "/api/models/test/tiny"
        ? JSON.stringify(listing)
        : files[url.replace("/test/tiny/resolve/abc/", "")];
    if (body === undefined) response.writeHead(404).end();
    else response.writeHead(200, { "content-length": Buffer.byteLength(body) }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}` }, requests };
}
