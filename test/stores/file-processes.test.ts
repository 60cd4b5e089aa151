import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { fileStore } from "goalpost/file";
import { expect, onTestFinished, test, vi } from "vitest";
import { commit, dueIds, HOUR, LOG, range, readAll, stored, write } from "../../src/testing/store-contract/steps.ts";
import { freshPath, logPath } from "../support/file-store.ts";

const CHILD = fileURLToPath(new URL("../support/file-child.mjs", import.meta.url));
const open = (directory) => fileStore(directory, { durability: "process" });
const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 2 });
const append = (next, after, lease) => ["append", "t", next, { logId: LOG, after, lease }];

function start(role, directory, options, prefix = []) {
  const [command, ...args] = [...prefix, process.execPath, CHILD, role, directory, JSON.stringify(options)];
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const said = [];
  createInterface(child.stdout).on("line", (line) => said.push(JSON.parse(line)));
  return { child, said, ended: once(child, "close") };
}

/** Runs `steps` in a child that freezes just before it first calls `call`. Returns a function that thaws it. */
async function frozen(directory, call, before, ...steps) {
  const interrupt = ["interrupt", { signal: "SIGSTOP", calls: [call], count: 1 }];
  const { child, said, ended } = start("script", directory, { steps: [...before, interrupt, ...steps] });
  await until(() => said.includes("interrupted"));
  return async () => {
    // The child speaks just before it stops, so one signal could come too soon.
    const thaw = setInterval(() => child.kill("SIGCONT"), 5);
    await ended.finally(() => clearInterval(thaw));
    return said.slice(said.indexOf("interrupted") + 1);
  };
}

async function withThread(first = commit(1)) {
  const directory = freshPath();
  const store = open(directory);
  await write(store, "t", first);
  return { directory, store };
}

test("an owner frozen between its checks and its write is deposed, though no commit came between", async () => {
  const { directory, store } = await withThread();
  const thaw = await frozen(directory, "writeSync", [["acquire", "t", "a", 1]], append(commit(2), 1, "a"));
  await until(() => store.acquire("t", "b", HOUR));
  expect(await thaw()).toEqual(["deposed"]);
  expect(await readAll(open(directory), "t")).toEqual(stored(commit(1)));
  expect(await store.append("t", commit(3), { logId: LOG, after: 1, lease: "b" })).toBe("ok");
  expect(await readAll(open(directory), "t")).toEqual(stored(commit(1), commit(3)));
});

test("a frozen writer holds nobody up, and loses to what was written meanwhile", async () => {
  const { directory, store } = await withThread();
  const thaw = await frozen(directory, "writeSync", [], append(commit(9, { due: 1 }), 1));
  await store.append("t", commit(2), { logId: LOG, after: 1 });
  await store.append("t", commit(3), { logId: LOG, after: 2 });
  expect(await thaw()).toEqual(["conflict"]);
  expect(await readAll(open(directory), "t")).toEqual(stored(commit(1), commit(2), commit(3)));
  expect(await dueIds(store)).toEqual([]);
});

test("a frozen writer with no lease still lands after a takeover, and after another's torn write", async () => {
  const { directory, store } = await withThread();
  await store.acquire("t", "dead", 1);
  const thaw = await frozen(directory, "writeSync", [], append(commit(2), 1));
  await until(() => store.acquire("t", "b", HOUR));
  fs.appendFileSync(logPath(directory), '{"format":1,"n":3,');
  expect(await thaw()).toEqual(["ok"]);
  expect(await readAll(store, "t")).toEqual(stored(commit(1), commit(2)));
});

test("a frozen writer cannot touch a later thread by the same id", async () => {
  const { directory, store } = await withThread();
  fs.appendFileSync(logPath(directory), "torn");
  const thaw = await frozen(directory, "writeSync", [], append(commit(2), 1), append(commit(3), 2));
  await store.delete("t");
  await store.append("t", commit(2, { data: `"${"x".repeat(500)}"` }), { logId: "log2", after: 0 });
  const bytes = fs.readFileSync(logPath(directory));
  expect((await thaw())[1]).toBe("conflict");
  expect(fs.readFileSync(logPath(directory)).equals(bytes)).toBe(true);
});

test("a renewal that thaws after a takeover fails", async () => {
  const { directory, store } = await withThread();
  const thaw = await frozen(directory, "renameSync", [["acquire", "t", "a", 1]], ["renew", "t", "a", HOUR]);
  await until(() => store.acquire("t", "b", HOUR));
  expect([await thaw(), await store.renew("t", "b", HOUR)]).toEqual([[false], true]);
});

test("a writer that thaws while putting a thread to rest loses no later wake-up", async () => {
  const { directory, store } = await withThread(commit(1, { due: 1 }));
  const thaw = await frozen(directory, "unlinkSync", [], append(commit(2), 1));
  expect(await store.append("t", commit(3, { due: 1 }), { logId: LOG, after: 2 })).toBe("ok");
  expect([await thaw(), await dueIds(store)]).toEqual([["ok"], ["t"]]);
});

test("a kill before any step of creating, waking or resting a thread loses no commit and no wake-up", async () => {
  const commits = [commit(1, { due: 1 }), commit(2), commit(3, { due: 1 })];
  const calls = ["writeSync", "renameSync", "unlinkSync", "closeSync"];
  const heads = new Set();
  for (let count = 1, killed = true; killed; count++) {
    const directory = freshPath();
    const interrupt = ["interrupt", { signal: "SIGKILL", calls, count }];
    const { said, ended } = start("script", directory, { steps: [interrupt, ...commits.map((c, n) => append(c, n))] });
    killed = (await ended)[1] === "SIGKILL";
    const store = open(directory);
    const { head = 0, commits: found = [] } = (await store.read("t", 0)) ?? {};
    heads.add(head);
    expect(head).toBeGreaterThanOrEqual(said.filter((result) => result === "ok").length);
    expect(found).toEqual(stored(...commits.slice(0, head)));
    expect(await dueIds(store)).toEqual(head % 2 ? ["t"] : []);
    expect(await store.append("t", commit(9), { logId: LOG, after: head })).toBe("ok");
  }
  expect([...heads]).toEqual([0, 1, 2, 3]);
});

test("a file that really cannot grow gives an error with the cause, and the thread carries on", async () => {
  const { directory, store } = await withThread();
  const steps = [append(commit(2, { data: JSON.stringify("x".repeat(20_000)) }), 1)];
  const { said, ended } = start("script", directory, { steps }, ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh"]);
  await ended;
  expect(said).toEqual([{ code: "storage", message: expect.stringContaining("EFBIG") }]);
  expect(await store.append("t", commit(3), { logId: LOG, after: 1 })).toBe("ok");
  expect(await readAll(open(directory), "t")).toEqual(stored(commit(1), commit(3)));
});

test.each(["process", "power"])("racing processes, killed and frozen, keep one whole log (%s)", async (durability) => {
  const { directory, store } = await withThread();
  const all = [];
  const racer = () => {
    all.push(start("race", directory, { name: `p${all.length}`, leased: all.length % 2 === 0, durability }));
    return all.at(-1);
  };
  const running = range(4).map(racer);
  for (let round = 0; round < Number(process.env.GOALPOST_KILLS ?? 6); round++) {
    const [victim, sleeper] = [running[round % 4], running[(round + 1) % 4]];
    await until(() => victim.said.length > 0 || victim.child.exitCode !== null);
    sleeper.child.kill("SIGSTOP");
    await sleep(10 + ((round * 7) % 13));
    victim.child.kill("SIGKILL");
    sleeper.child.kill("SIGCONT");
    running[round % 4] = racer();
    await store.read("t", Number.MAX_SAFE_INTEGER);
  }
  for (const { child } of running) child.kill("SIGKILL");
  for (const { ended } of all) expect(await ended).toEqual([null, "SIGKILL"]);

  const commits = await readAll(open(directory), "t");
  expect(commits.map(({ seq }) => seq)).toEqual(range(commits.length));
  const label = ({ name, count, after }) => `${name} ${count} ${after}`;
  const logged = commits.slice(1).map(({ data }) => label(JSON.parse(data)));
  const acknowledged = all.flatMap(({ said }) => said);
  expect(acknowledged.filter((each) => logged[each.after - 1] !== label(each))).toEqual([]);
  // Only a process's last commit can have landed unacknowledged.
  expect(logged.length - acknowledged.length).toBeLessThanOrEqual(all.length);
  await sleep(5);
  expect(await dueIds(store)).toEqual((commits.length - 1) % 5 ? ["t"] : []);
});
