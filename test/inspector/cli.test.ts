import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { fileStore } from "goalpost/file";
import { expect, inject, it, onTestFinished } from "vitest";
import { tellStory } from "./story.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const folder = mkdtempSync(join(inject("tempFolder"), "inspect-"));
const store = fileStore(join(folder, "store"), { durability: "process" });
const story = await tellStory(store);
await store.close();

const run = (...args) => execFileSync(process.execPath, [CLI, ...args], { cwd: folder, encoding: "utf8" });

it("serves an export until it is stopped, and then exits with 0", async () => {
  writeFileSync(join(folder, "run.jsonl"), run("export", "store"));
  const child = spawn(process.execPath, [CLI, "inspect", "run.jsonl"], { cwd: folder });
  onTestFinished(() => void child.kill());
  const [url] = await once(createInterface(child.stdout), "line");
  const body = await (await fetch(url.replace("/?", "/events?after=2&"))).text();
  expect(
    body
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).events),
  ).toEqual(story.slice(2));
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});

it("saves a page, and prints its address", () => {
  const url = run("inspect", "store", "checkout", "--out", "run.html").trim();
  expect(readFileSync(new URL(url), "utf8")).toContain("All 48 checkout tests pass.");
});
