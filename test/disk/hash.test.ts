import { expect, test } from "vitest";
import { treeHash } from "../../src/disk/hash.js";
import { fold } from "../../src/text.js";
import { tempFolder, writeFiles } from "../support/sandbox.js";

test("the tree hash matches the value that stored manifests rely on", () => {
  const folder = tempFolder();
  writeFiles(folder, { "SKILL.md": "x\n", "scripts/a.sh": "y\n" });
  expect(treeHash(folder)).toBe("953aea4bc2cef8af3a62a8cac89d88022082e10bf5d0bd812f585ff2ffa0437d");
});

test.each([
  ["Straße", "strasse"],
  ["ẞ", "ss"],
  ["ΟΔΟΣ", "οδοσ"],
  ["ﬁLe", "file"],
  ["ı", "ı"],
  ["翻译", "翻译"],
])("%s folds to %s", (text, folded) => {
  expect(fold(text)).toBe(folded);
});
