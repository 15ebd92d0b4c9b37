import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These download real clients, a browser or a model, and have commands of their own.
    exclude: ["test/clients/**", "test/browser/**", "test/model/**"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/seed.ts",
    // Many tests start real processes; the limit only stops a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
