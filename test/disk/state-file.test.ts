import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import * as shape from "../../src/disk/shape.js";
import { readState, writeState } from "../../src/disk/state-file.js";
import { tempFolder } from "../support/sandbox.js";

const FORMAT = {
  versionKey: "schema_version",
  version: 1,
  shape: shape.object({ entries: shape.array(shape.object({ id: shape.string })) }),
};
const CLEAN = '{\n  "schema_version": 1,\n  "entries": [{ "id": "é" }]\n}\n';

function read(content) {
  const path = join(tempFolder(), "state.json");
  writeFileSync(path, content);
  return readState(path, FORMAT);
}

describe("readState", () => {
  it("gives nothing for an absent file", () => {
    expect(readState(join(tempFolder(), "no", "state.json"), FORMAT)).toBeUndefined();
  });

  it.each([
    ["a byte-order mark", `\ufeff${CLEAN}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ])("reads a file saved with %s", (_, content) => {
    expect(read(content)).toEqual(JSON.parse(CLEAN));
  });

  it.each([
    ["", /is empty/],
    [CLEAN.slice(0, -3), /state\.json:3:29 .*close brace expected/],
    [CLEAN.replace('  "entries"', '<<<<<<< HEAD\n  "entries"'), /state\.json:3:1 .*merge conflict/],
    [CLEAN.replace('"é"', "7"), /state\.json:3:23 .*entries\.0\.id must be a string/],
    ["[]", /top level must be an object/],
    ["{}", /entries must be a list/],
    ["[".repeat(100_000), /state\.json is damaged/],
  ])("names the damage in case %#", (content, message) => {
    expect(() => read(content)).toThrow(
      expect.objectContaining({ code: "DAMAGED_STATE", message: expect.stringMatching(message) }),
    );
  });

  it("refuses a newer format", () => {
    expect(() => read('{"schema_version": 2}')).toThrow(
      expect.objectContaining({ code: "UNSUPPORTED_FORMAT" }),
    );
  });

  it("carries unknown fields through a rewrite", () => {
    const property = fc.property(fc.jsonValue(), fc.string(), (extra, id) => {
      const { content } = writeState("", { schema_version: 1, extra, entries: [{ id, extra }] });
      expect(writeState("", read(content)).content).toBe(content);
    });
    fc.assert(property, { numRuns: 40 });
  });
});
