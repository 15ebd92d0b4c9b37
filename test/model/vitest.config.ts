import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: ["test/model/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // It installs the runtime and downloads the model.
    testTimeout: 900_000,
  },
});
