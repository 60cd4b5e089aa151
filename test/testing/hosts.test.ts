import { setTimeout as sleep } from "node:timers/promises";
import { memoryStore } from "goalpost";
import { fileStore } from "goalpost/file";
import { sqliteStore } from "goalpost/sqlite";
import { checkLifecycles, LifecycleFailure, scriptedAgent, simulate } from "goalpost/testing";
import { expect, test } from "vitest";
import { tempPath } from "../support/stores.ts";
import { eventsOf, say } from "./steps.ts";

const failureOf = (host, options?) =>
  checkLifecycles(host, options).then(
    () => expect.unreachable(),
    (error) => error,
  );

/** Its `save` writes, whatever it declares. */
const editor = (readOnly) => () => {
  let saves = 0;
  let before = { saves, planning: false };
  return {
    tools: { save: { description: "Saves.", inputSchema: { type: "object" }, readOnly, execute: () => ++saves } },
    invariants: {
      "planning saves nothing"({ state }) {
        const last = before;
        before = { saves, planning: state.plan?.status === "draft" && state.plan.version === 0 };
        return !(last.planning && before.planning && saves > last.saves);
      },
    },
  };
};

test("a tool that wrongly claims to be read-only shrinks to a few steps, with a line that replays them", async () => {
  const host = editor(true);
  const failure = await failureOf(host, { runs: 300 });
  expect(failure).toBeInstanceOf(LifecycleFailure);
  expect(failure.simulation.scenario.steps.length).toBeLessThanOrEqual(3);
  expect(failure.message).toMatch(/^"planning saves nothing" is broken.*\n {2}1\. user: .*"name":"save"/s);

  const line = failure.message.split("\n").at(-1);
  const replayed = await new Function("simulate", "host", `return (async () => ${line})()`)(simulate, host);
  expect(replayed.violations).toEqual(failure.simulation.violations);
});

test("an agent that throws on one kind of turn is caught", async () => {
  const willing = scriptedAgent();
  const agent = (turn) => (turn.kind === "task" ? turn.task.nope() : willing(turn));
  const { message, simulation } = await failureOf(() => ({ agent: async (turn) => agent(turn) }));
  expect(message).toMatch(/"no-stray-errors" is broken. The task turn \w+ threw: .*nope/);
  expect(simulation.scenario.steps.length).toBeLessThanOrEqual(3);
});

test("a store that ignores the expected head is caught", async () => {
  const careless = () => {
    const store = memoryStore();
    const append = async (id, commit, expected) =>
      store.append(id, commit, { ...expected, after: (await store.read(id, 0))?.head ?? 0 });
    return { store: { ...store, append } };
  };
  expect((await failureOf(careless)).simulation.scenario.steps.length).toBeLessThanOrEqual(6);
});

test("virtual time waits for a host's real work", async () => {
  const slowly = (value) => sleep(5, value);
  const { logs, violations } = await simulate(
    { limits: { turnMs: 1 }, steps: [say("Hello")] },
    {
      tools: { fetch: { description: "Fetches.", inputSchema: { type: "object" }, execute: () => slowly("a") } },
      async agent(turn) {
        await slowly();
        const fetched = await turn.call("fetch", {});
        const guarded = await turn.guard({ name: "own", input: {} }, () => slowly("b"));
        const begun = await turn.begin({ name: "own", input: {} });
        await begun.end(await slowly({ ok: true, output: "c" }));
        return { text: fetched.output + guarded.output };
      },
    },
  );
  expect(violations).toEqual([]);
  expect(eventsOf(logs.t).at(-1)).toMatchObject({ type: "turn.ended", text: "ab" });
});

test.each([
  ["file", () => fileStore(tempPath(), { durability: "process" })],
  ["SQLite", () => sqliteStore(tempPath(), { durability: "process" })],
])("the %s store goes through random lifecycles", async (_, open) => {
  await expect(checkLifecycles(() => ({ store: open() }), { runs: 6 })).resolves.toBeUndefined();
});

test("usage that cannot be counted is named as the cause", async () => {
  const { message } = await failureOf(() => ({ agent: async (turn) => void (await turn.spend({ inputTokens: 1 })) }));
  expect(message).toMatch(/^"usage-once" is broken.*invalid usage.*received inputTokens/);
});

test("a store that is in use is refused, and left as it is", async () => {
  const store = memoryStore();
  await simulate({ steps: [say("Hello")] }, { store });
  const before = await store.read("t", 0);
  await expect(checkLifecycles(() => ({ store }))).rejects.toThrow(/new, empty store.*holds the thread "t"/);
  expect(await store.read("t", 0)).toEqual(before);
});

test("a slip that would test nothing does not pass", async () => {
  await expect(checkLifecycles(() => {})).rejects.toThrow("gives fresh parts");
  await expect(checkLifecycles(() => scriptedAgent())).rejects.toThrow("not function");
  await expect(checkLifecycles(() => ({ restater() {} }))).rejects.toThrow('no part called "restater"');
  await expect(simulate({ steps: [{ do: "sya", message: "Hello" }] })).rejects.toThrow(/no such step.*sya/);
});

test("misuse is named", async () => {
  await expect(checkLifecycles({ agent: scriptedAgent() })).rejects.toThrow(/needs a function/);
  await expect(checkLifecycles(undefined, { runs: 0 })).rejects.toMatchObject({ code: "invalid_argument" });
});
