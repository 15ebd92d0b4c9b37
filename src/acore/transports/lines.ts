import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { decodeText } from "../../disk/read.js";
import { messageOf } from "../../errors.js";
import { REQUEST_MAX_BYTES } from "../limits.js";
import { overLimit } from "../refusal.js";
import type { Service } from "../service/service.js";

const NEWLINE = 0x0a;

/** One request a line and one response a line, in order, until the input ends. */
export async function serveLines(service: Service, input: Readable, output: Writable): Promise<void> {
  for await (const line of frames(input, NEWLINE)) {
    if (line?.trim() !== "") await send(output, answer(service, line));
  }
}

/** The whole input is one request. */
export async function serveOnce(service: Service, input: Readable, output: Writable): Promise<void> {
  for await (const request of frames(input)) await send(output, answer(service, request));
}

export function tooLarge() {
  return overLimit("request_too_large", "The size of the request", REQUEST_MAX_BYTES);
}

function answer(service: Service, text: string | undefined): object {
  if (text === undefined) return service.refuse(tooLarge());
  let request: unknown;
  try {
    request = JSON.parse(text);
  } catch (error) {
    return invalidRequest(`The request is not JSON: ${messageOf(error)}`);
  }
  if (typeof request === "object" && request !== null && "protocol" in request) {
    return service.handle(request);
  }
  return invalidRequest("A request is a JSON object with `protocol`, `operation` and `params`.");
}

/** What is not a request of this protocol gets no envelope of it. */
function invalidRequest(message: string): object {
  return { error: { code: "invalid_request", message } };
}

/** The texts between separators. One that is too large is not kept, and comes as `undefined`. */
async function* frames(input: Readable, separator?: number): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer) => {
    size += part.length;
    if (size <= REQUEST_MAX_BYTES) parts.push(part);
  };
  const take = () => {
    const text = size <= REQUEST_MAX_BYTES ? decodeText(Buffer.concat(parts)) : undefined;
    [parts, size] = [[], 0];
    return text;
  };
  const endOf = (chunk: Buffer) => (separator === undefined ? -1 : chunk.indexOf(separator));
  for await (const chunk of input) {
    let rest: Buffer = chunk;
    for (let end = endOf(rest); end >= 0; end = endOf(rest)) {
      add(rest.subarray(0, end));
      yield take();
      rest = rest.subarray(end + 1);
    }
    add(rest);
  }
  yield take();
}

async function send(output: Writable, response: object): Promise<void> {
  if (!output.write(`${JSON.stringify(response)}\n`)) await once(output, "drain");
}
