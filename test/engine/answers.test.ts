import { describe, expect, test } from "vitest";
import { answers, collect, diligent, harness, latch, met, unmet } from "../support/harness.ts";

const told = async (run) =>
  (await collect(run))
    .filter(({ type }) => type === "action")
    .map(({ action, status, result }) => `${action} ${status}: ${result.message}`);

const asking = (turn) => (turn.kind === "plan" ? diligent()(turn) : turn.call("ask", { question: "Which one?" }));

describe("a plan command tells what it did to the goal", () => {
  test("a draft goal's end", async () => {
    const { say } = harness();
    await say("/plan x");
    const run = say("/plan cancel");
    expect(await told(run)).toEqual(["plan cancelled: The plan is cancelled.", "goal cleared: The goal is cleared."]);
    expect((await run).action.action).toBe("plan");
  });

  test("the pause of the user's own", async () => {
    const { say } = harness({ checker: answers(unmet()) });
    await say("/plan on");
    await say("/goal x");
    expect(await told(say("/plan off"))).toEqual([
      "plan cancelled: Plan mode is off.",
      "goal paused: The goal is paused: Plan mode was left without approving a plan.\nCarry on with /goal resume.",
    ]);
  });

  test("a retry that has nothing left to run", async () => {
    const hold = latch();
    const { say } = harness({
      async agent(turn) {
        if (turn.kind === "plan") return diligent({ goal: "Ship it", tasks: [{ title: "One" }] })(turn);
        await turn.call("task", { status: "done" });
        await hold.wait();
      },
    });
    await say("/plan x");
    say("yes");
    await hold.reached;
    await say("/stop");
    expect(await told(say("/plan run"))).toEqual([
      "plan completed: The plan is completed.",
      "goal completed: The goal is achieved: Every task is done.",
    ]);
  });
});

test("a plan that waits on a question asks for the answer, not for a retry that would drop it", async () => {
  const { say } = harness({ agent: asking });
  await say("/plan x");
  expect((await told(say("yes"))).at(-1)).toBe("plan blocked: The plan is blocked: Which one?\nAnswer to carry on.");
});

describe("an answer that starts nothing says what would", () => {
  test("to a paused goal", async () => {
    const { say } = harness({ agent: asking, checker: answers(met) });
    await say("/goal x");
    await say("/goal pause");
    expect((await say("That one")).action.result.message).toBe("The answer is recorded. Carry on with /goal resume.");
  });

  test("to a stopped plan", async () => {
    const { say } = harness({ agent: asking });
    await say("/plan x");
    await say("yes");
    expect((await say("This one")).action).toBeUndefined();
    await say("/stop");
    expect((await say("That one")).action.result.message).toBe("The answer is recorded. Carry on with /plan run.");
  });
});

test.each([
  ["/goal clear", "The goal was not set: it was cleared or replaced first."],
  ["/goal raw y", "The goal was not set: it was cleared or replaced first."],
  ["/goal y", "The goal was not set: it was cleared or replaced first."],
  ["close", "The goal is not set yet: it is still to be restated."],
])("a goal whose restating is cut short by %s says so", async (how, message) => {
  const hold = latch();
  const { say, engine } = harness({ restate: async ({ text }) => (text === "x" ? hold.wait() : { objective: text }) });
  const run = say("/goal x");
  await hold.reached;
  await (how === "close" ? engine.close() : say(how));
  expect((await run).action.result.message).toBe(message);
});

describe("a turn's context", () => {
  test("does not call a task a message because a goal is paused", async () => {
    const { say, turns } = harness();
    for (const message of ["/goal x", "/goal pause", "/plan y", "yes"]) await say(message);
    expect(turns.at(-1).context).toMatch(/^\[PAUSED\] The user has a goal on hold. Do not pursue it.\n\n\[PLAN\]/);
  });

  test("does not give the agent's words as the user's", async () => {
    const { say, turns } = harness({ agent: (turn, count) => turn.call("goal", { action: "set", text: `v${count}` }) });
    for (const message of ["a", "b", "c"]) await say(message);
    expect(turns[2].context).toContain("[SESSION GOAL] v2");
    expect(turns[2].context).not.toContain("own words");
  });
});
