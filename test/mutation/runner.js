// Runs test/rules for Stryker. Stryker's Vitest runner starts a worker and imports the source for each mutant.
// This one compiles a bundle once and evaluates it anew for each mutant, which takes milliseconds, and still
// rebuilds the machines and empties their memos.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { declareClassPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import {
  DryRunStatus,
  determineHitLimitReached,
  TestStatus,
  toMutantRunResult,
} from "@stryker-mutator/api/test-runner";
import { buildSync } from "esbuild";
import { collector } from "./collector.js";

const require = createRequire(import.meta.url);

/** Where instrumented code reads the active mutant, and counts what it covers. */
globalThis.__stryker__ ??= {};
const stryker = globalThis.__stryker__;

class RulesRunner {
  #evaluate;

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    const files = readdirSync("test/rules").filter((name) => name.endsWith(".test.ts"));
    const { outputFiles } = buildSync({
      stdin: { contents: files.map((name) => `require("./${name}");`).join("\n"), resolveDir: "test/rules" },
      alias: { "goalpost/core": "./src/entries/core.ts", goalpost: "./src/entries/index.ts" },
      // Stryker moves into its instrumented copy after esbuild has noted the directory.
      absWorkingDir: process.cwd(),
      bundle: true,
      packages: "external",
      platform: "node",
      write: false,
    });
    this.#evaluate = compileFunction(`"use strict";${outputFiles[0].text}`, ["require"]);
  }

  async dryRun() {
    return { ...this.#run(), mutantCoverage: stryker.mutantCoverage };
  }

  async mutantRun({ activeMutant, testFilter, hitLimit }) {
    Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    const result = this.#run(testFilter);
    return toMutantRunResult(determineHitLimitReached(stryker.hitCount, hitLimit) ?? result);
  }

  /** Stops at the first failure. Source that throws on import fails, as it does under Vitest. */
  #run(only) {
    const { tests, vitest } = collector();
    const load = () => this.#evaluate((name) => (name === "vitest" ? vitest : require(name)));
    const results = [attempt({ name: "the tests load", body: load })];
    for (const test of tests) {
      if (results.at(-1).status === TestStatus.Failed) break;
      if (!only || only.includes(test.id)) results.push(attempt(test));
    }
    return { status: DryRunStatus.Complete, tests: results };
  }
}

function attempt({ id, name, body }) {
  const start = performance.now();
  let outcome = { status: TestStatus.Success };
  stryker.currentTestId = id;
  try {
    if (body() instanceof Promise) throw new Error("The tests in test/rules must be synchronous.");
  } catch (error) {
    outcome = { status: TestStatus.Failed, failureMessage: String(error).slice(0, 200) };
  }
  return { id: id ?? "load", name, timeSpentMs: performance.now() - start, ...outcome };
}

export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, "rules", RulesRunner)];
