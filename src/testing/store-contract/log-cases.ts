import assert from "node:assert/strict";
import type { NewCommit } from "../../engine/store.ts";
import {
  type Cases,
  commit,
  dueIds,
  HOUR,
  LOG,
  ODD_IDS,
  range,
  readAll,
  stored,
  stream,
  threadIds,
  write,
} from "./steps.ts";

const ODD_DATA = JSON.stringify([
  "\0\r\n\ud800",
  "\u2028\u2029\u0085\ufeff\uffff",
  "😀語é",
  "'\"\\ $1 ?1 %s {a,b}",
  " ",
]);

export const logCases: Cases = {
  async "an empty store has nothing, and changes to a missing thread make nothing"(store) {
    assert.equal(await store.read("t", 0), undefined);
    assert.equal(await store.readSnapshot("t"), undefined);
    assert.equal(await store.acquire("t", "x", HOUR), false);
    assert.equal(await store.renew("t", "x", HOUR), false);
    assert.equal(await store.append("t", commit(2), { logId: LOG, after: 1 }), "conflict");
    await store.release("t", "x");
    await store.writeSnapshot("t", LOG, "{}");
    await store.delete("t");
    assert.equal(await store.read("t", 0), undefined);
    assert.equal(await store.readSnapshot("t"), undefined);
    assert.deepEqual([await threadIds(store), await dueIds(store)], [[], []]);
  },

  async "read gives the commits above a seq, in order, with the head and log id"(store) {
    const commits = [commit(2), commit(3), commit(10), commit(2 ** 40)];
    await write(store, "t", ...commits);
    for (const after of [0, 1, 2, 3, 9, 10, 2 ** 40, 2 ** 41]) {
      const page = await store.read("t", after);
      assert.deepEqual([page?.logId, page?.head], [LOG, 2 ** 40]);
      const above = stored(...commits.filter(({ seq }) => seq > after));
      assert.deepEqual(await readAll(store, "t", after), above);
      if (above.length === 0) assert.deepEqual(page?.commits, []);
    }
  },

  async "a long log is read whole, from any point"(store) {
    const commits = range(2500).map((n) => commit(n * 2));
    assert.equal(await store.create("t", LOG, stream(commits)), true);
    assert.deepEqual(await readAll(store, "t"), stored(...commits));
    assert.deepEqual(await readAll(store, "t", 3001), stored(...commits.slice(1500)));
  },

  async "append conflicts, and writes nothing, unless the head is as expected"(store) {
    await write(store, "t", commit(1), commit(3));
    for (const after of [0, 1, 2, 4]) {
      assert.equal(await store.append("t", commit(5, { due: 1 }), { logId: LOG, after }), "conflict");
    }
    assert.equal(await store.append("t", commit(3), { logId: LOG, after: 1 }), "conflict");
    assert.deepEqual(await readAll(store, "t"), stored(commit(1), commit(3)));
    assert.deepEqual(await dueIds(store), []);
  },

  async "append conflicts when the log id differs"(store) {
    await write(store, "t", commit(1));
    assert.equal(await store.append("t", commit(2), { logId: "other", after: 1 }), "conflict");
    assert.equal(await store.append("t", commit(2), { logId: LOG.toUpperCase(), after: 1 }), "conflict");
    assert.equal(await store.append("t", commit(2), { logId: "other", after: 0 }), "conflict");
    assert.deepEqual(await readAll(store, "t"), stored(commit(1)));
  },

  async "of racing appends exactly one wins"(store, another) {
    const stores = [store, await another()];
    const winners: NewCommit[] = [];
    for (let round = 0; round < 5; round++) {
      const after = winners.at(-1)?.seq ?? 0;
      const rivals = range(6).map((n) => commit(after + n, { data: `[${round},${n}]` }));
      const results = await Promise.all(
        rivals.map((rival, index) => stores[(index + round) % 2]?.append("t", rival, { logId: LOG, after })),
      );
      assert.deepEqual(results.toSorted(), [...Array(5).fill("conflict"), "ok"]);
      winners.push(rivals[results.indexOf("ok")] as NewCommit);
    }
    assert.deepEqual(await readAll(store, "t"), stored(...winners));
  },

  async "threads written at once each get their own results"(store) {
    await Promise.all(
      range(20).map(async (n) => {
        const [id, first, second] = [`t${n}`, commit(n), commit(n + 1, { data: `[${n}]` })];
        await write(store, id, first);
        assert.equal(await store.acquire(id, id, HOUR), true);
        const result = await store.append(id, second, { logId: LOG, after: n % 3 ? n : 99, lease: n % 4 ? id : "x" });
        assert.equal(result, n % 4 === 0 ? "deposed" : n % 3 === 0 ? "conflict" : "ok");
        assert.deepEqual(await readAll(store, id), result === "ok" ? stored(first, second) : stored(first));
      }),
    );
  },

  async "data comes back unchanged, odd or large"(store) {
    const texts = [ODD_DATA, '{"b":1.0, "a":1e2,"a":3}', "12", JSON.stringify("é😀x".repeat(400_000)), "null"];
    const commits = texts.map((data, index) => commit(index + 1, { data }));
    await write(store, "appended", ...commits);
    await store.create("created", LOG, stream(commits));
    for (const id of ["appended", "created"]) {
      const read = await readAll(store, id);
      assert.equal(read.length, texts.length);
      for (const [index, { data }] of read.entries()) assert.ok(data === texts[index], `commit ${index + 1} changed`);
    }
  },

  async "any string is a thread id of its own"(store) {
    const own = (index: number): NewCommit => commit(1, { data: `[${index}]`, due: 1 });
    await Promise.all(ODD_IDS.map((id, index) => write(store, id, own(index))));
    assert.deepEqual(await threadIds(store), ODD_IDS.toSorted());
    assert.deepEqual(await dueIds(store), ODD_IDS.toSorted());
    await Promise.all(
      ODD_IDS.map(async (id, index) => {
        assert.equal(await store.acquire(id, `token${index}`, HOUR), true);
        await store.writeSnapshot(id, LOG, `[${index}]`);
      }),
    );
    for (const [index, id] of ODD_IDS.entries()) {
      assert.deepEqual(await readAll(store, id), stored(own(index)));
      assert.equal(await store.readSnapshot(id), `[${index}]`);
      await store.delete(id);
    }
    assert.deepEqual(await threadIds(store), []);
  },

  async "create makes a thread that can be appended to, and refuses an id in use"(store) {
    assert.equal(await store.create("t", LOG, stream([commit(2), commit(5)])), true);
    assert.equal(await store.create("t", "other", stream([commit(9)])), false);
    assert.equal(await store.append("t", commit(6), { logId: LOG, after: 5 }), "ok");
    assert.deepEqual(await readAll(store, "t"), stored(commit(2), commit(5), commit(6)));
  },

  async "create shows nothing until it ends, and leaves nothing when its source throws"(store, another) {
    const other = await another();
    const seen: unknown[] = [];
    async function* failing(): AsyncIterable<NewCommit> {
      yield* range(1200).map((n) => commit(n, { due: 1 }));
      seen.push(await other.read("t", 0), await threadIds(other), await dueIds(other));
      throw new Error("the source broke");
    }
    await assert.rejects(store.create("t", LOG, failing()), /the source broke/);
    assert.deepEqual(seen, [undefined, [], []]);
    assert.equal(await store.read("t", 0), undefined);
    await write(store, "t", commit(2000));
    assert.deepEqual(await readAll(store, "t"), stored(commit(2000)));
  },

  async "create's source may use the same store, as a fork does"(store) {
    await write(store, "from", commit(1), commit(2));
    async function* copy(): AsyncIterable<NewCommit> {
      yield commit(1);
      assert.equal(await store.append("from", commit(3), { logId: LOG, after: 2 }), "ok");
      for (const { seq } of await readAll(store, "from", 1)) yield commit(seq);
    }
    assert.equal(await store.create("to", LOG, copy()), true);
    assert.deepEqual(await readAll(store, "to"), await readAll(store, "from"));
  },

  async "create loses to a thread that appears while it runs"(store, another) {
    const other = await another();
    let rivalWon = false;
    async function* slow(): AsyncIterable<NewCommit> {
      yield* range(1200).map((n) => commit(n));
      rivalWon = await other.create("t", "rival", stream([commit(7)]));
    }
    assert.deepEqual([await store.create("t", LOG, slow()), rivalWon], [false, true]);
    assert.deepEqual(await readAll(store, "t"), stored(commit(7)));
  },

  async "delete removes the log, snapshot, lease and due time of that thread alone"(store) {
    for (const id of ["t", "t2"]) {
      await write(store, id, commit(1), commit(2, { due: 1 }));
      await store.writeSnapshot(id, LOG, "[2]");
    }
    await store.acquire("t", "old", HOUR);
    await store.delete("t");
    assert.deepEqual([await store.read("t", 0), await store.readSnapshot("t")], [undefined, undefined]);
    assert.deepEqual([await threadIds(store), await dueIds(store)], [["t2"], ["t2"]]);
    assert.deepEqual(
      [await readAll(store, "t2"), await store.readSnapshot("t2")],
      [stored(commit(1), commit(2)), "[2]"],
    );
    assert.equal(await store.append("t", commit(3), { logId: LOG, after: 2 }), "conflict");
    assert.equal(await store.append("t", commit(3), { logId: LOG, after: 2, lease: "old" }), "deposed");
    assert.equal(await store.read("t", 0), undefined);
  },

  async "a reused id starts afresh, and its earlier life cannot write to it"(store, another) {
    const other = await another();
    await write(store, "t", commit(1), commit(2));
    await store.acquire("t", "old", HOUR);
    await store.writeSnapshot("t", LOG, "[2]");
    await readAll(store, "t");
    await other.delete("t");
    const fresh = commit(2, { data: '"fresh"' });
    assert.equal(await other.append("t", fresh, { logId: "log2", after: 0 }), "ok");

    assert.equal(await store.append("t", commit(3), { logId: LOG, after: 2 }), "conflict");
    assert.equal(await store.renew("t", "old", HOUR), false);
    await store.writeSnapshot("t", LOG, "[3]");
    assert.equal(await store.readSnapshot("t"), undefined);
    assert.equal((await store.read("t", 2))?.logId, "log2");
    assert.deepEqual(await readAll(store, "t"), stored(fresh));
    assert.equal(await store.acquire("t", "new", HOUR), true);
  },

  async "a snapshot is replaced whole, and only under the thread's log id"(store) {
    await write(store, "t", commit(1));
    assert.equal(await store.readSnapshot("t"), undefined);
    await store.writeSnapshot("t", LOG, JSON.stringify("x".repeat(100_000)));
    await store.writeSnapshot("t", LOG, ODD_DATA);
    await store.writeSnapshot("t", "other", "[]");
    assert.equal(await store.readSnapshot("t"), ODD_DATA);
  },

  async "stores on the same data see each other's commits, also after closing twice"(store, another) {
    const other = await another();
    assert.equal(await other.read("t", 0), undefined);
    await write(store, "t", commit(1));
    assert.equal((await other.read("t", 0))?.head, 1, "a store opened with the same name should have the same data");
    assert.equal(await other.append("t", commit(2), { logId: LOG, after: 1 }), "ok");
    assert.deepEqual(await readAll(store, "t", 1), stored(commit(2)));
    await store.close();
    await store.close();
    assert.equal(await other.append("t", commit(3), { logId: LOG, after: 2 }), "ok");
    assert.deepEqual(await readAll(await another(), "t"), stored(commit(1), commit(2), commit(3)));
  },
};
