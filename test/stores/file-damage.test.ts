import fs from "node:fs";
import { dirname, join } from "node:path";
import { fileStore } from "goalpost/file";
import { afterEach, expect, test, vi } from "vitest";
import { commit, dueIds, LOG, range, readAll, stored, stream, write } from "../../src/testing/store-contract/steps.ts";
import { freshPath, logPath, threadFolder } from "../support/file-store.ts";

const open = (directory) => fileStore(directory, { durability: "process" });
const failure = (code, text) => Object.assign(new Error(`${code}: ${text}`), { code });
const fault = (code, text) => ({ name: "GoalpostError", code, message: expect.stringContaining(text) });
const linesOf = (path) => fs.readFileSync(path, "utf8").split(/(?<=\n)/);

async function logOf(count) {
  const directory = freshPath();
  const commits = range(count).map((n) => commit(n, { data: `["語${n}"]` }));
  await open(directory).create("t", LOG, stream(commits));
  return { directory, commits, path: logPath(directory) };
}

afterEach(() => vi.restoreAllMocks());

test("a last commit cut at any byte is ignored by reads, and set aside by the next write", async () => {
  const { directory, commits, path } = await logOf(3);
  const whole = fs.readFileSync(path);
  const start = whole.lastIndexOf("\n", -2) + 1;
  for (let end = start + 1; end < whole.length; end++) {
    fs.writeFileSync(path, whole.subarray(0, end));
    const store = open(directory);
    expect(await readAll(store, "t")).toEqual(stored(...commits.slice(0, 2)));
    expect(fs.statSync(path).size).toBe(end);

    expect(await store.append("t", commit(4), { logId: LOG, after: 2 })).toBe("ok");
    expect(await store.append("t", commit(5), { logId: LOG, after: 4 })).toBe("ok");
    expect(await readAll(open(directory), "t")).toEqual(stored(...commits.slice(0, 2), commit(4), commit(5)));
    expect(linesOf(path).map((line) => JSON.parse(line).seq)).toEqual([1, 2, 4, 5]);
    expect(fs.readFileSync(join(dirname(path), `torn-${start}`)).equals(whole.subarray(start, end))).toBe(true);
  }
});

test("a log with no whole line is no thread, and is set aside when the id is used again", async () => {
  for (const length of [0, 1, 60]) {
    const { directory, path } = await logOf(1);
    fs.truncateSync(path, length);
    const store = open(directory);
    expect(await store.read("t", 0)).toBeUndefined();
    await write(store, "t", commit(7));
    expect(await readAll(store, "t")).toEqual(stored(commit(7)));
    const [remains] = fs.readdirSync(join(directory, "torn"));
    expect(fs.statSync(join(directory, "torn", remains, "log.jsonl")).size).toBe(length);
  }
});

test("a commit after a torn one counts even if the torn bytes could not be set aside", async () => {
  const { directory, commits, path } = await logOf(2);
  fs.appendFileSync(path, '{"format":1,"n":3,\0\0\0');
  vi.spyOn(fs, "writeFileSync").mockImplementationOnce(() => {
    throw failure("ENOSPC", "no space left on device");
  });
  expect(await open(directory).append("t", commit(3), { logId: LOG, after: 2 })).toBe("ok");
  expect(linesOf(path)[2]).toContain("\0");
  expect(await readAll(open(directory), "t")).toEqual(stored(...commits, commit(3)));
});

test.each([0, 1])("a write that stops halfway after seq %i names the cause, and the next works", async (after) => {
  const directory = freshPath();
  const store = fileStore(directory);
  const before = range(after).map((n) => commit(n));
  await write(store, "t", ...before);
  const { writeSync } = fs;
  vi.spyOn(fs, "writeSync")
    .mockImplementationOnce((fd, bytes) => writeSync(fd, bytes, 0, bytes.length >> 1))
    .mockImplementationOnce(() => {
      throw failure("ENOSPC", "no space left on device");
    });
  await expect(store.append("t", commit(2, { due: 1 }), { logId: LOG, after })).rejects.toMatchObject(
    fault("storage", "no space left on device"),
  );
  expect((await store.read("t", 0))?.commits ?? []).toEqual(stored(...before));
  expect(await store.append("t", commit(3), { logId: LOG, after })).toBe("ok");
  expect(await readAll(open(directory), "t")).toEqual(stored(...before, commit(3)));
  expect(fs.readdirSync(join(directory, "tmp"))).toEqual([]);
});

test("a failed sync names the cause, and leaves a whole commit that is still due", async () => {
  const directory = freshPath();
  const store = fileStore(directory);
  await write(store, "t", commit(1));
  vi.spyOn(fs, "fdatasync").mockImplementationOnce((_, done) => done(failure("EIO", "i/o error")));
  await expect(store.append("t", commit(2, { due: 1 }), { logId: LOG, after: 1 })).rejects.toMatchObject(
    fault("storage", "EIO"),
  );
  expect(await dueIds(store)).toEqual(["t"]);
  expect(await store.append("t", commit(3), { logId: LOG, after: 2 })).toBe("ok");
  expect(await readAll(open(directory), "t")).toEqual(stored(commit(1), commit(2), commit(3)));
});

test("a lone writer's every commit is synced, and a failure names its cause wherever the sync runs", async () => {
  const store = fileStore(freshPath());
  await write(store, "t", commit(1));
  vi.spyOn(performance, "now").mockReturnValue(0);
  const [pooled, inPlace] = [vi.spyOn(fs, "fdatasync"), vi.spyOn(fs, "fdatasyncSync")];
  for (let seq = 2; seq <= 12; seq++) await store.append("t", commit(seq), { logId: LOG, after: seq - 1 });
  expect([pooled.mock.calls.length, inPlace.mock.calls.length]).toEqual([8, 3]);
  inPlace.mockImplementationOnce(() => {
    throw failure("EIO", "i/o error");
  });
  await expect(store.append("t", commit(13), { logId: LOG, after: 12 })).rejects.toMatchObject(fault("storage", "EIO"));
});

test("an append resolves only after its sync, and only with power durability", async () => {
  const directory = freshPath();
  const held = [];
  await write(open(directory), "t", commit(1));
  vi.spyOn(fs, "fdatasync").mockImplementation((_, done) => held.push(done));
  await open(directory).append("t", commit(2), { logId: LOG, after: 1 });
  expect(held).toEqual([]);
  const appended = fileStore(directory).append("t", commit(3), { logId: LOG, after: 2 });
  await vi.waitUntil(() => held.length > 0);
  expect(await Promise.race([appended, "waiting"])).toBe("waiting");
  held[0](null);
  expect(await appended).toBe("ok");
});

test("any byte zeroed before the final newline is an error that names its line, and changes nothing", async () => {
  const { directory, path } = await logOf(3);
  const whole = fs.readFileSync(path);
  for (let [index, line] = [0, 1]; index < whole.length - 1; line += Number(whole[index++] === 10)) {
    const damaged = Buffer.from(whole).fill(0, index, index + 1);
    fs.writeFileSync(path, damaged);
    const expected = fault("damaged", `${path}, line ${line},`);
    const store = open(directory);
    await expect(store.read("t", 0)).rejects.toMatchObject(expected);
    await expect(store.append("t", commit(4), { logId: LOG, after: 3 })).rejects.toMatchObject(expected);
    expect(fs.readFileSync(path).equals(damaged)).toBe(true);
  }
});

test.each([
  ["zeroed", (line) => ["\0".repeat(Buffer.byteLength(line))], 1500],
  ["removed", () => [], 1500],
  ["repeated", (line) => [line, line], 1503],
  ["preceded by a blank one", (line) => ["\n", line], 1500],
  ["given a prefix", (line) => [`junk${line}`], 1501],
  ["ended by CRLF", (line) => [line.replace("\n", "\r\n")], 1500],
])("a line %s in the middle of a long log is an error, never a shorter thread", async (_, change, line) => {
  const { directory, path } = await logOf(3000);
  const warm = open(directory);
  await warm.read("t", 0);
  const lines = linesOf(path);
  fs.writeFileSync(path, lines.toSpliced(1499, 1, ...change(lines[1499])).join(""));
  for (const store of [warm, open(directory)]) {
    await expect(readAll(store, "t")).rejects.toMatchObject(fault("damaged", `${path}, line ${line},`));
  }
});

test.each([0, 2])("a newer format at line index %i is refused, and left untouched", async (index) => {
  const { directory, path } = await logOf(2);
  const text = linesOf(path).toSpliced(index, 2, '{"format":2,"anything":"else"}\n').join("");
  fs.writeFileSync(path, text);
  const expected = fault("newer_format", `${path}, line ${index + 1}, has format 2`);
  await expect(open(directory).read("t", 0)).rejects.toMatchObject(expected);
  for (const after of [0, 2]) {
    await expect(open(directory).append("t", commit(3), { logId: LOG, after })).rejects.toMatchObject(expected);
  }
  expect(fs.readFileSync(path, "utf8")).toBe(text);
});

test("another thread's log is not taken for this one's", async () => {
  const [{ path }, other] = [await logOf(1), freshPath()];
  await write(open(other), "u", commit(1));
  fs.copyFileSync(path, logPath(other));
  await expect(open(other).read("u", 0)).rejects.toMatchObject(fault("damaged", 'another thread, "t"'));
});

test("a damaged thread hides no other from a listing, and can be deleted", async () => {
  const directory = freshPath();
  const store = open(directory);
  await write(store, "a", commit(1, { due: 1 }));
  const [folder, path] = [threadFolder(directory), logPath(directory)];
  await write(store, "b", commit(1, { due: 1 }));
  fs.appendFileSync(path, "junk\n");
  for (const listing of [store.threads(""), store.due(5)]) {
    const seen = [];
    const drain = async () => {
      for await (const each of listing) seen.push(each.threadId ?? each);
    };
    await expect(drain()).rejects.toMatchObject(fault("damaged", `${path}, line 2,`));
    expect(seen).toEqual(["b"]);
  }
  await store.delete("a");
  expect([fs.existsSync(folder), await dueIds(store)]).toEqual([false, ["b"]]);
});
