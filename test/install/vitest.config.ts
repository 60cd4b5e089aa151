import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/install/*.check.ts"], reporters: "verbose", testTimeout: 300_000, hookTimeout: 600_000 },
});
