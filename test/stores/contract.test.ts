import { memoryStore } from "goalpost";
import { test } from "vitest";
import { storeContract } from "../../src/testing/store-contract.ts";

const stores = new Map();
const open = (name) => stores.get(name) ?? stores.set(name, memoryStore()).get(name);
for (const { name, run } of storeContract(open)) test(name, run);
