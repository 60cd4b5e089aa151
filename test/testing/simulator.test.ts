import { eventSchemas } from "goalpost/core";
import { checkLog, simulate } from "goalpost/testing";
import { expect, test } from "vitest";
import { calling, eventsOf, played, say, wait, work } from "./steps.ts";

test("200 seeded lifecycles break no invariant, and between them log nearly every kind of event", async () => {
  const types = new Set();
  for (let seed = 1; seed <= 200; seed++) {
    const { violations, logs } = await simulate(seed);
    expect(violations, `seed ${seed}`).toEqual([]);
    for (const { type } of eventsOf(Object.values(logs).flat())) types.add(type);
  }
  expect(Object.keys(eventSchemas).filter((type) => !types.has(type)).length).toBeLessThanOrEqual(4);
});

test("the same seed gives the same logs, and so does its scenario as JSON", async () => {
  const seen = new Set();
  for (let seed = 1001; seed <= 1020; seed++) {
    const first = await simulate(seed);
    const [again, fromJson] = await Promise.all([simulate(seed), simulate(JSON.parse(JSON.stringify(first.scenario)))]);
    expect(again).toEqual(first);
    expect(fromJson).toEqual(first);
    seen.add(JSON.stringify(first.logs));
  }
  expect(seen.size).toBe(20);
});

/** A restated goal with a tool call and a repeat, then a plan. Each pause lets a lease run out. */
const nudge = { do: "nudge", otherwise: "/plan Ship it" };
const lifecycle = [
  ...[say("/goal Fix it"), work(), calling("slow"), work(), work({ check: { outcome: "unmet" } }), work(), work()],
  ...[nudge, work(), nudge, calling("write", {}, true), work(), work(), work()],
].flatMap((step) => [step, wait(1000)]);

test.each([
  ["a crash before", { effect: "crash" }],
  ["a crash after", { effect: "crash", landed: true }],
  ["a lost acknowledgement of", { effect: "reject", landed: true }],
])("%s each commit in turn breaks nothing", async (_, fault) => {
  const setup = { checker: true, restater: true, recover: true, quiet: true };
  const clean = await simulate({ ...setup, steps: lifecycle });
  expect(eventsOf(clean.logs.t).filter(({ type }) => type.endsWith(".completed"))).toHaveLength(5);

  for (let skip = 0; skip < clean.logs.t.length; skip++) {
    const { violations, trace, logs } = await simulate({
      ...setup,
      steps: [{ do: "fault", ...fault, skip }, ...lifecycle],
    });
    expect(violations, `commit ${skip + 1}`).toEqual([]);
    expect(trace.some((line) => line.includes("reaches the store"))).toBe(true);
    if (fault.effect === "reject") expect(logs).toEqual(clean.logs);
  }
});

test("a frozen engine loses its lease, and its late result changes nothing", async () => {
  const events = await played({
    engines: 2,
    recover: true,
    steps: [
      say("Hello"),
      { do: "fault", effect: "freeze" },
      work({ turn: { text: "Late" } }),
      wait(2500),
      work({ turn: { text: "In time" } }),
      { do: "heal" },
    ],
  });
  expect(events.filter(({ type }) => type === "turn.aborted")).toMatchObject([{ cause: "crash" }]);
  expect(events.filter(({ type }) => type === "turn.ended")).toMatchObject([{ text: "In time" }]);
});

test("a fork of a rewound thread is a valid log of its own", async () => {
  const { logs, violations } = await simulate({
    steps: [say("One"), work(), say("Two"), work(), { do: "rewind", back: 4 }, say("Three"), { do: "fork", back: 0 }],
  });
  expect(violations).toEqual([]);
  expect(checkLog(logs.fork1)).toEqual([]);
  expect(eventsOf(logs.fork1).flatMap(({ command }) => command?.text ?? [])).toEqual(["One", "Three"]);
});
