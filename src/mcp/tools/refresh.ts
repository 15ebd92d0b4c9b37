import * as z from "zod";
import { defineTool } from "../tool.js";

export const refreshCatalog = defineTool({
  name: "refresh_catalog",
  description: "Rescan. probe_tools starts local servers to list their tools.",
  readOnly: false,
  input: { probe_tools: z.boolean().optional() },
  async run(catalog, { probe_tools }) {
    const probing = probe_tools ? await import("../../catalog/probe/probe.js") : undefined;
    const probed = await probing?.probeTools(catalog.context);
    const { indexed, path } = await catalog.refresh();
    return { indexed, path, servers: probed?.servers };
  },
});
