import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A path that does not exist yet, in a folder that is removed after the test. */
export function freshPath(): string {
  const parent = mkdtempSync(join(tmpdir(), "goalpost-file-"));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  return join(parent, "store");
}

/** The folder of a store's only thread. */
export function threadFolder(directory: string): string {
  return join(directory, "threads", readdirSync(join(directory, "threads"))[0]!);
}

export const logPath = (directory: string): string => join(threadFolder(directory), "log.jsonl");
