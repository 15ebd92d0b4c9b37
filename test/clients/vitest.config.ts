import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: ["test/clients/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // One client at a time: each is heavy, and the first test to need one downloads it.
    fileParallelism: false,
    testTimeout: 900_000,
  },
});
