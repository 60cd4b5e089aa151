import { memoryStore } from "goalpost";
import { postgresStore } from "goalpost/postgres";
import { sqliteStore } from "goalpost/sqlite";
import Libsql from "libsql";
import { describe, test } from "vitest";
import { storeContract } from "../../src/testing/store-contract.ts";
import { postgresUrl, tempPath } from "../support/stores.ts";

const inMemory = new Map();
const prefix = tempPath();

const factories = {
  memory: (name) => inMemory.get(name) ?? inMemory.set(name, memoryStore()).get(name),
  "sqlite, from a path": (name) => sqliteStore(`${prefix}${name}.db`),
  "sqlite, on a handle that gives bigints": (name) =>
    sqliteStore(new Libsql(`${prefix}${name}.db`).defaultSafeIntegers(), { durability: "process" }),
  postgres: (name) => postgresStore(postgresUrl!, { schema: name }),
};

for (const [kind, open] of Object.entries(factories)) {
  describe.skipIf(kind === "postgres" && !postgresUrl)(kind, () => {
    for (const { name, run } of storeContract(open)) test(name, run);
  });
}
