// A process for the file store's tests: node file-child.mjs <role> <directory> <JSON options>
import fs from "node:fs";
import { fileStore } from "goalpost/file";

const [role, directory, json] = process.argv.slice(2);
const options = JSON.parse(json);
const store = fileStore(directory, { durability: options.durability ?? "process" });
const { writeSync } = fs;
const say = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const logId = "log1";

/** Sends this process `signal` just before its `count`th call of one of the named functions. */
function interrupt({ signal, calls, count }) {
  for (const name of calls) {
    const original = fs[name];
    fs[name] = (...args) => {
      if (--count === 0) {
        say("interrupted");
        process.kill(process.pid, signal);
      }
      return original(...args);
    };
  }
}

const roles = {
  /** Calls the store as told, and prints each result. */
  async script() {
    for (const [method, ...args] of options.steps) {
      if (method === "interrupt") interrupt(args[0]);
      else say((await store[method](...args).catch(({ code, message }) => ({ code, message }))) ?? null);
    }
  },

  /** Appends until it is killed, and prints each commit once it is acknowledged. */
  async race() {
    const { name, leased } = options;
    for (let count = 0; ; count++) {
      const lease = leased ? `${name}.${count}` : undefined;
      if (lease && !(await store.acquire("t", lease, 2))) continue;
      const after = (await store.read("t", Number.MAX_SAFE_INTEGER)).head;
      const data = JSON.stringify({ name, count, after, pad: "x".repeat(count % 50 ? 10 : 20_000) });
      const commit = { seq: after + 1, data, at: 1, due: after % 5 ? 1 : null };
      if ((await store.append("t", commit, { logId, after, lease })) === "ok") say({ name, count, after });
      if (lease && count % 3) await store.release("t", lease);
    }
  },
};

await roles[role]();
