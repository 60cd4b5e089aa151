import { createEngine } from "goalpost";
import { sqliteStore } from "goalpost/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { connectTo, tempPath } from "../support/stores.ts";

test("a full disk under SQLite is an error that says so, and the thread carries on afterwards", async () => {
  const database = connectTo(tempPath(".db"));
  const text = "x".repeat(200_000);
  const engine = createEngine({
    store: sqliteStore(database),
    agent: async () => ({ text }),
    limits: { leaseMs: 200 },
  });
  onTestFinished(() => engine.close());
  await engine.stream({ threadId: "t", message: "first" });

  // SQLite meets this limit as it meets ENOSPC. There is room for the message, and none for the reply.
  const { page_count } = database.prepare("PRAGMA page_count").get() as { page_count: number };
  database.exec(`PRAGMA max_page_count = ${page_count + 10}`);
  await expect(Promise.resolve(engine.stream({ threadId: "t", message: "second" }))).rejects.toMatchObject({
    code: "storage",
    message: expect.stringContaining("disk is full"),
  });

  database.exec("PRAGMA max_page_count = 1000000");
  await engine.resume("t");
  const history = await engine.history("t");
  expect(history.filter(({ role }) => role === "user").map((message) => message.text)).toEqual(["first", "second"]);
  expect(history.filter((message) => message.text === text)).toHaveLength(2);
});
