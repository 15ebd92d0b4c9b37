import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { Catalog } from "../../catalog/catalog.js";
import { LineTransport } from "../../line-transport.js";
import { createServer } from "../../mcp/server.js";
import type { Cli } from "../cli.js";
import { examples } from "../options.js";

export function define(command: Command, { context }: Cli): void {
  command.addHelpText("after", examples("capfind mcp")).action(() => {
    const catalog = new Catalog(context);
    serveStdio(() => createServer(catalog), { transport: new LineTransport() });
  });
}
