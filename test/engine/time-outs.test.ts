import { memoryStore } from "goalpost";
import { virtualClock } from "goalpost/testing";
import { expect, test } from "vitest";
import { answers, diligent, harness, statuses, unmet } from "../support/harness.ts";

function timed(options) {
  const clock = virtualClock();
  const after = (ms, value) => new Promise((resolve) => clock.timer(ms, () => resolve(value)));
  return { clock, ...harness({ clock, store: memoryStore({ clock }), ...options(after) }) };
}

test("each turn gets its whole time, counted from its own start", async () => {
  const tasks = ["Quick", "Hangs", "Hangs later"].map((title, index) => ({ title, dependsOn: index < 2 ? [] : ["1"] }));
  const { clock, say, state } = timed((after) => ({
    limits: { turnMs: 1000, concurrency: 2 },
    agent(turn) {
      if (turn.kind === "plan") return diligent({ goal: "Go", tasks })(turn);
      return turn.task.title === "Quick" ? after(600, { task: { status: "done" } }) : new Promise(() => {});
    },
  }));
  await say("/plan x");
  const run = say("yes");
  const seen = [];
  for (const ms of [999, 1, 599, 1]) {
    await clock.advance(ms);
    seen.push(statuses(await state()).join(" "));
  }
  expect(seen).toEqual(["done doing doing", "done failed doing", "done failed doing", "done failed failed"]);
  await run;
  expect(clock.timers).toBe(0);
});

test("a check's short limit holds after a turn's long one", async () => {
  const { clock, say, checks } = timed(() => ({
    limits: { turnMs: 60_000, checkMs: 100 },
    checker: () => new Promise(() => {}),
  }));
  const run = say("/goal x");
  await clock.advance(200);
  expect([(await run).state.goal.stop.reason, checks.length]).toEqual(["check_error", 2]);
});

test("a machine that sleeps through a turn's time has not used it up", async () => {
  let slept = 0;
  const timers = virtualClock();
  const clock = { ...timers, now: () => timers.now() + slept };
  const { say, turns } = harness({
    clock,
    limits: { turnMs: 60_000, checkMs: 100, leaseMs: 1e9 },
    agent: async (_, count) => (count === 1 ? { text: "Done" } : new Promise(() => {})),
    checker: answers(unmet()),
  });
  const run = say("/goal x");
  await timers.advance(50);
  slept = 3_600_000;
  await timers.advance(59_949);
  expect(turns[1].ended).toBe(false);
  await timers.advance(1);
  expect((await run).error).toContain("turnMs");
});
