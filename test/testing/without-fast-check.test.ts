import { expect, test } from "vitest";
import { runWithoutPeers } from "../support/without-peers.ts";

test("without fast-check, all but the arbitraries work, and they say what to install", () => {
  const program = `
    import { arbitraries, checkLifecycles } from "goalpost/testing";
    await checkLifecycles(undefined, { runs: 1 });
    await arbitraries().catch((error) => console.log(error.code, error.message));`;
  const output = runWithoutPeers(program);
  expect(String(output)).toMatch(/^missing_dependency .*Install fast-check/);
});
