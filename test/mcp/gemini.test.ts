import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { createServer } from "../../src/mcp/server.js";
import { openCatalog } from "../support/catalog.js";
import { sandbox } from "../support/sandbox.js";

test.each([
  ["gemini-cli-mcp-client", { results: [] }],
  ["claude-code", undefined],
])("a search by %s has the structured content %j", async (name, structuredContent) => {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await createServer(openCatalog(sandbox())).connect(ours);
  const client = new Client({ name, version: "1" });
  await client.connect(theirs);
  const result = await client.callTool({ name: "search_capabilities", arguments: { query: "zzzz" } });
  expect(result).toEqual({ content: [{ type: "text", text: "[]" }], structuredContent });
});
