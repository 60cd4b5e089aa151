import { createEngine, memoryStore } from "goalpost";
import { faultyStore, given, scriptedAgent, scriptedChecker, scriptedRestater, virtualClock } from "goalpost/testing";
import { describe, expect, test } from "vitest";

describe("scripted adapters", () => {
  test("play their lines in order, repeat the last, and keep what they were given", async () => {
    const agent = scriptedAgent([{ calls: [{ name: "nope", input: {} }], spend: { cost: 2 } }, { text: "Again" }]);
    const checker = scriptedChecker(["Prose", { outcome: "unmet" }, { error: "Down" }, { outcome: "unmet" }, {}]);
    const restate = scriptedRestater([{ question: "Which?" }, { objective: "Tests pass" }]);
    const engine = createEngine({ store: memoryStore(), agent, checker, restate });
    await engine.stream({ threadId: "t", message: "/goal Fix it" });
    const { state } = await engine.stream({ threadId: "t", message: "All" });

    expect(state).toMatchObject({ goal: { objective: "Tests pass", status: "completed" }, usage: { cost: 2 } });
    expect([agent.turns.length, checker.checks.length, restate.inputs.length]).toEqual([3, 5, 2]);
    expect(agent.results).toMatchObject([{ ok: false }]);
    await engine.close();
  });

  test("one that hangs meets its time limit in virtual time", async () => {
    const clock = virtualClock();
    const limits = { turnMs: 5000 };
    const engine = createEngine({
      store: memoryStore({ clock }),
      clock,
      limits,
      agent: scriptedAgent([{ hang: true }]),
    });
    const run = engine.stream({ threadId: "t", message: "Hello" });
    await clock.advance(4999);
    expect((await engine.state("t")).turns).toHaveLength(1);
    await clock.advance(1);
    expect((await run).error).toMatch(/timed out/);
    await engine.close();
  });
});

test("the virtual clock fires timers at their own moments, those set meanwhile too", async () => {
  const clock = virtualClock({ start: 0 });
  const fired = [];
  const note = (name) => () => fired.push(`${name}@${clock.now()}`);
  clock.timer(20, note("b"));
  clock.timer(20, note("c"));
  clock.timer(15, note("cancelled"))();
  clock.timer(10, () => Promise.resolve().then(() => clock.timer(5, note("a"))));
  clock.timer(31, note("later"));
  await clock.advance(30);
  expect([fired, clock.now(), clock.timers]).toEqual([["a@15", "b@20", "c@20"], 30, 1]);
});

describe("a faulty store", () => {
  const append = (store, after = 0) =>
    store.append("t", { seq: after + 1, data: "{}", at: 0, due: null }, { logId: "l", after });
  const outcome = (promise) =>
    Promise.race([
      promise.then(
        () => "answered",
        () => "rejected",
      ),
      new Promise((resolve) => setImmediate(resolve, "waiting")),
    ]);

  test.each([
    // The call, the head meanwhile, a read meanwhile, and the call once healed.
    [{ effect: "reject" }, ["rejected", 1, "answered", "rejected"]],
    [{ effect: "reject", landed: true }, ["rejected", 2, "answered", "rejected"]],
    [{ effect: "outage" }, ["rejected", 1, "rejected", "rejected"]],
    [{ effect: "delay" }, ["waiting", 1, "answered", "answered"]],
    [{ effect: "freeze", landed: true }, ["waiting", 2, "waiting", "answered"]],
    [{ effect: "crash" }, ["waiting", 1, "waiting", "waiting"]],
  ])("%j", async (fault, expected) => {
    const sound = memoryStore();
    const store = faultyStore(sound);
    store.inject({ ...fault, skip: 1 });
    await append(store);
    const call = append(store, 1);
    const seen = [await outcome(call), (await sound.read("t", 0)).head, await outcome(store.read("t", 0))];
    store.heal();
    expect([...seen, await outcome(call)]).toEqual(expected);
  });
});

describe("given, when, then", () => {
  const propose = { type: "tool.call", name: "plan", input: { goal: "Ship it", tasks: ["A", "B"] } };
  const awaiting = given(["/plan Ship it", propose, { type: "turn.end" }]);

  test("passes on what is so", () => {
    const { events } = awaiting
      .when("yes")
      .thenEvents("input.received", { type: "approval.decided", version: 1 }, "goal.activated")
      .thenState({ plan: { status: "running", tasks: [{ status: "todo" }, {}], stop: undefined } });
    expect(events).toHaveLength(3);
    awaiting.when("/goal pause").thenRefused("wrong_status").thenEvents();
    awaiting.when({ type: "rewind", to: 1 }).thenState({ plan: undefined });
    given(["/goal Fix it", { type: "turn.end" }], { hasChecker: true, limits: { goalTurns: 1 } })
      .when({ type: "check.end", verdict: { outcome: "unmet", reason: "No." } })
      .thenState({ goal: { stop: { reason: "budget" } } });
  });

  test("says what is not", () => {
    const approved = awaiting.when("yes");
    expect(() => approved.thenEvents("input.received")).toThrow(/but got \["input.received","approval.decided"/);
    expect(() => approved.thenState({ plan: { status: "draft" } })).toThrow('but got {"plan":{"status":"running"}}');
    expect(() => approved.thenState({ plan: undefined })).toThrow(/Expected the state/);
    expect(() => approved.thenRefused("stale")).toThrow(/but got none/);
    expect(() => awaiting.when("/goal pause").thenEvents("goal.paused")).toThrow(/was refused: This goal follows/);
    expect(() => given(["/plan run"])).toThrow(/"\/plan run" is refused: There is no plan/);
    expect(() => awaiting.when({ type: "turn.end" })).toThrow("turn.end is about a turn, and none is under way.");
    expect(() => given([{ type: "check.end", verdict: { outcome: "met", reason: "" } }])).toThrow("about a check");
  });
});
