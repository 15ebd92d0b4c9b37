import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { indexFile, indexFolder } from "../../src/catalog/store.js";
import { openDatabase } from "../../src/disk/sqlite.js";
import { openCatalog } from "../support/catalog.js";
import { sandbox, skillText } from "../support/sandbox.js";

function textTables(box) {
  const db = openDatabase(indexFile(box.context));
  const rows = (query) => db.prepare(query).all().map(Object.values).map(String);
  const tables = [
    rows("SELECT term, hex(postings) FROM text_postings ORDER BY term"),
    rows("SELECT doc, name_terms, ruled_out, hex(pairs), hex(wording) FROM text_documents ORDER BY doc"),
    rows("SELECT * FROM text_spellings ORDER BY word"),
  ];
  db.close();
  return tables;
}

// Only the build has the second thread's script, so this process does it all on one.
test("megabytes of text give the same index on two threads as on one", async () => {
  const files = Array.from({ length: 120 }, (_, at) => [
    `.agents/skills/topic-${at}/SKILL.md`,
    skillText(`topic-${at}`, `Explains item${at}. Not for 潮汐.`, `Fire kiln${at % 7} slowly. `.repeat(2000)),
  ]);
  const box = sandbox(Object.fromEntries(files));
  expect((await box.json(["search", "item119"]))[0].name).toBe("topic-119");
  const onTwo = textTables(box);

  rmSync(indexFolder(box.context), { recursive: true });
  await openCatalog(box).rescan();
  expect(onTwo).toEqual(textTables(box));
}, 60_000);

test("a NUL in one name does not stop the rest from being indexed", async () => {
  const box = sandbox({
    ".agents/skills/odd/SKILL.md": '---\nname: "a\\0b"\ndescription: Times dough.\n---\n',
    ".agents/skills/kiln-log/SKILL.md": skillText("kiln-log", "Records the firing of a kiln."),
  });
  expect((await box.json(["search", "kiln"]))[0].name).toBe("kiln-log");
  expect(await box.json(["search", "dough"])).toHaveLength(1);
});
