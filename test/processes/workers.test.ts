import { setTimeout as sleep } from "node:timers/promises";
import { createEngine, memoryStore } from "goalpost";
import { postgresStore } from "goalpost/postgres";
import { startWorker } from "goalpost/worker";
import { describe, expect, onTestFinished, test } from "vitest";
import { commit, LOG, range } from "../../src/testing/store-contract/steps.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { durableKinds, postgresUrl, query, uniqueName } from "../support/stores.ts";
import { cluster, FULL, ofType, until } from "./cluster.ts";

const postgres = durableKinds.find(({ name }) => name === "postgres")!;
const THREADS = FULL ? 1000 : 40;
const agent = async () => ({ text: "Hello" });

test("a worker refuses any store but Postgres", async () => {
  await expect(startWorker({ store: memoryStore(), agent })).rejects.toMatchObject({ code: "invalid_argument" });
});

describe.skipIf(!postgresUrl)("workers", () => {
  test("a plain store's append enqueues the job with it, for the commit's due time", async () => {
    const schema = uniqueName();
    await (await startWorker({ store: postgresStore(postgresUrl!, { schema }), agent })).close();
    const store = postgresStore(postgresUrl!, { schema });
    onTestFinished(() => store.close());
    const jobs = () => query(postgresUrl!, `SELECT run_at FROM ${schema}_jobs.jobs`);

    await store.append("t", commit(1), { logId: LOG, after: 0 });
    await store.append("t", commit(9, { due: 1 }), { logId: LOG, after: 8 });
    expect(await jobs()).toEqual([]);
    await store.append("t", commit(2, { due: Number.MAX_SAFE_INTEGER }), { logId: LOG, after: 1 });
    await store.append("t", commit(3, { due: 4e12 }), { logId: LOG, after: 2 });
    expect(await jobs()).toEqual([{ run_at: new Date(4e12) }]);
  });

  /** A worker and a web engine, both in this process. */
  async function pair(workerOptions, wrap = (store) => store) {
    const schema = uniqueName();
    const shared = { agent, checker: async () => ({ outcome: "met", reason: "Done" }) };
    const open = () => postgresStore(postgresUrl!, { schema });
    const worker = await startWorker({ ...shared, ...workerOptions, store: wrap(open()) });
    const web = createEngine({ ...shared, store: open(), runTurns: false });
    onTestFinished(() => Promise.all([web.close(), worker.close(), worker.closed]));
    return { web, jobs: () => query(postgresUrl!, `SELECT attempts, last_error FROM ${schema}_jobs.jobs`) };
  }

  test("waits that end together stay within maxThreads", async () => {
    const end = Date.now() + 600;
    let [running, most] = [0, 0];
    const { web } = await pair({
      maxThreads: 1,
      async agent(turn) {
        if (turn.state.goal.iteration === 1)
          return void (await turn.call("wait", { seconds: Math.max(1, end - Date.now()) / 1000 }));
        most = Math.max(most, ++running);
        await sleep(30);
        running--;
      },
    });
    const ids = ["a", "b", "c"];
    await Promise.all(ids.map((threadId) => web.stream({ threadId, message: "/goal Wait" })));
    for (const id of ids) await until(async () => expect((await web.state(id)).goal?.status).toBe("completed"));
    expect(most).toBe(1);
  });

  test("a thread that cannot be written is reported and backs off, and others go on", async () => {
    const heard = [];
    const { web, jobs } = await pair({ onError: (error, threadId) => heard.push([threadId, error.code]) }, (store) => ({
      ...store,
      append: (id, ...rest) => (id === "bad" ? Promise.reject(new Error("No room")) : store.append(id, ...rest)),
    }));
    web.stream({ threadId: "bad", message: "Hi" });
    await web.stream({ threadId: "good", message: "Hi" });
    await until(async () =>
      expect(await jobs()).toEqual([{ attempts: 1, last_error: expect.stringContaining("No room") }]),
    );
    expect(heard).toEqual([["bad", "storage"]]);
  });

  test("work from before any worker is done, a wait wakes once, and a worker that closes hands over", async () => {
    const { web, start, noted, log, expectSound } = await cluster(postgres);
    const early = web.stream({ threadId: "waits", message: "/goal turns 2 wait 0.4" });
    await until(async () => expect(await log("waits")).not.toEqual([]));
    const workers = await Promise.all(range(2).map(() => start({ worker: {}, leaseMs: 3_600_000 })));
    await early;
    await until(async () => expect((await web.state("waits")).goal).toMatchObject({ status: "completed" }));
    expect(ofType(await log("waits"), "goal.woken")).toHaveLength(1);
    expect(noted("turn")).toHaveLength(2);

    const run = web.stream({ threadId: "moves", message: "sleep 400" });
    await until(() => expect(noted("turn")).toHaveLength(3));
    const { pid } = noted("turn")[2];
    await workers.find((worker) => worker.pid === pid)!.call("close");
    await run;
    expect(noted("effect").at(-1)).toMatchObject({
      threadId: "moves",
      pid: expect.toSatisfy((other) => other !== pid),
    });
    await expectSound();
  });

  test(`${THREADS} threads finish on three workers, with one killed and the server restarted`, {
    timeout: 300_000,
  }, async () => {
    const server = await startPostgres({ durable: FULL });
    onTestFinished(() => server.stop());
    const { web, start, noted, expectSound } = await cluster({
      name: "postgres",
      fresh: async () => ({ source: server.url, open: () => postgresStore(server.url) }),
    });
    const worker = { maxThreads: FULL ? 50 : 5 };
    const workers = await Promise.all(range(3).map(() => start({ worker, leaseMs: FULL ? 3000 : 500, taskMs: 20 })));
    const runs = range(THREADS).map((n) => web.stream({ threadId: `t${n}`, message: "/goal turns 4" }));
    const share = (part) => until(() => expect(noted("effect").length).toBeGreaterThan(THREADS * 4 * part), 120_000);

    await share(0.2);
    await workers[0].kill();
    await share(0.5);
    await server.restart("immediate");

    for (const { state } of await Promise.all(runs)) expect(state.goal).toMatchObject({ status: "completed" });
    const logs = await expectSound();
    expect(logs.size).toBe(THREADS);
    expect(ofType([...logs.values()].flat(), "thread.interrupted")).not.toEqual([]);
    expect(workers.map((each) => each.alive())).toEqual([false, true, true]);
  });
});
