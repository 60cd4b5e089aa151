import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore } from "goalpost/file";
import { afterAll, describe, test } from "vitest";
import { storeContract } from "../../src/testing/store-contract.ts";

const root = mkdtempSync(join(tmpdir(), "goalpost-file-"));
afterAll(() => rmSync(root, { recursive: true }));

describe.each(["power", "process"] as const)("%s durability", (durability) => {
  for (const { name, run } of storeContract((data) => fileStore(join(root, data), { durability }))) test(name, run);
});
