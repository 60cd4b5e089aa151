import { cpSync, readFileSync } from "node:fs";
import { createEngine } from "goalpost";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventProblem } from "../../src/events/codec.ts";
import { collect } from "../../src/testing/store-contract/steps.ts";
import { durableKinds, query } from "../support/stores.ts";

const golden = (name) => new URL(`../golden/format-1/${name}`, import.meta.url);

const restore = {
  file: (folder) => cpSync(golden("files"), folder, { recursive: true }),
  sqlite: (path) => cpSync(golden("sqlite.db"), path),
  postgres: (url) => query(url, readFileSync(golden("postgres.sql"), "utf8")),
};

test.each(durableKinds)("$name opens what format 1 wrote, and carries it on", async ({ name, fresh }) => {
  const { source, open } = await fresh();
  await restore[name](source);
  const engine = createEngine({
    store: open(),
    agent: async ({ kind }) => (kind === "task" ? { task: { status: "done" } } : { text: "Awake" }),
    checker: async () => ({ outcome: "met", reason: "Yes" }),
  });
  onTestFinished(() => engine.close());

  const rewound = "rewound \0\\/\ud800語";
  const ids = (await collect(engine.threads())).map(({ threadId }) => threadId).sort();
  expect(ids).toEqual(["planned", "proposed", rewound, "waiting"]);
  for (const id of ids) expect((await collect(engine.events(id))).filter(eventProblem)).toEqual([]);
  expect(await engine.state("planned")).toMatchObject({
    plan: { status: "completed", tasks: ["Build", "Test"].map((title) => ({ title, status: "done" })) },
    usage: { total_tokens: 45 },
  });
  const said = (await engine.history(rewound)).filter(({ role }) => role === "user");
  expect(said).toMatchObject([{ text: "Kept \0\u2028\ud800" }]);
  expect((await engine.state(rewound)).todos).toHaveLength(1);

  const { state } = await engine.stream({ threadId: "proposed", message: "/plan approve" });
  expect(state.plan?.status).toBe("completed");

  // The wait ended long ago, whatever this machine's clock says.
  const { waiting } = (await engine.state("waiting")).goal!;
  vi.useFakeTimers({ toFake: ["Date"], now: waiting!.until! + 1, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await engine.recover();
  await vi.waitFor(async () => expect((await engine.state("waiting")).goal?.status).toBe("completed"), 10_000);
});
