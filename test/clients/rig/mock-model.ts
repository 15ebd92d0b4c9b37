import { text } from "node:stream/consumers";

/**
 * A model that makes the calls of `script` in order and then says "done". A call is `{ server, tool, input }`,
 * or a function that builds one from the results so far.
 */
export function mockModel(dialect, script) {
  const heard = { requests: [], results: [] };

  function reply(raw) {
    const body = JSON.parse(raw || "{}");
    if (!dialect.isTurn(body)) return dialect.say("done");
    heard.requests.push(raw);
    heard.results = dialect.results(body);
    const step = script[heard.results.length];
    if (step === undefined) return dialect.say("done");
    return dialect.call(
      `call_${heard.results.length}`,
      typeof step === "function" ? step(heard.results) : step,
    );
  }

  async function handle(request, response) {
    const raw = await text(request);
    if (/count_?tokens/i.test(request.url)) {
      return response.setHeader("content-type", "application/json").end('{"input_tokens":1,"totalTokens":1}');
    }
    response.setHeader("content-type", "text/event-stream").end(reply(raw).map(serverSentEvent).join(""));
  }

  return { handle, heard };
}

function serverSentEvent(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}
