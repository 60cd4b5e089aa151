import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const entries = fileURLToPath(new URL("src/entries", import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^goalpost$/, replacement: `${entries}/index.ts` },
      { find: /^goalpost\/(.+)$/, replacement: `${entries}/$1.ts` },
    ],
  },
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Much of the suite waits on child processes, so it gains from more workers than a small machine has cores.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
