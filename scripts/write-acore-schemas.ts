// Run with `npx tsx scripts/write-acore-schemas.ts` after changing src/acore/protocol. A test notices if you forget.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { publishedSchemas } from "../src/acore/protocol/json-schema.js";

for (const [name, schema] of Object.entries(publishedSchemas())) {
  writeFileSync(join(import.meta.dirname, "..", "schemas", name), `${JSON.stringify(schema)}\n`);
}
