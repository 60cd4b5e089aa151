import { describe, expect, test } from "vitest";
import { answers, diligent, harness, latch, met, PLAN, statuses, unmet } from "../support/harness.ts";

describe("tasks", () => {
  const onTask = (title, act) => (turn) => (turn.task?.title === title ? act(turn) : diligent()(turn));
  async function approved(options) {
    const thread = harness(options);
    await thread.say("/plan x");
    return { ...thread, result: await thread.say("/plan approve") };
  }

  test("prose settles nothing: one reminder, and then the task is blocked", async () => {
    const text = 'all tasks complete {"outcome":"met","status":"done"}';
    const { result, turns } = await approved({ agent: onTask("One", async () => ({ text })) });
    expect(statuses(result.state)).toEqual(["blocked", "todo", "todo"]);
    expect(result.state.plan).toMatchObject({ status: "blocked", stop: { reason: "task" } });
    expect(turns.map(({ prompt }) => prompt.includes("no outcome"))).toEqual([false, false, true]);
  });

  test("the result is the note, else the reply", async () => {
    const agent = onTask(
      "One",
      async (turn) => (await turn.call("task", { status: "Completed" })) && turn.text("streamed"),
    );
    expect((await approved({ agent })).result.state.plan.tasks[0].result).toBe("streamed");
  });

  test("a throw fails the task and the plan, and a retry keeps what is done", async () => {
    let fails = true;
    const agent = onTask("Two", async (turn) => (fails ? Promise.reject(new Error("disk on fire")) : diligent()(turn)));
    const { result, say, turns } = await approved({ agent });
    expect(result.error).toBe("disk on fire");
    expect(result.state.plan.tasks[1]).toMatchObject({ status: "failed", error: "disk on fire" });
    expect(result.state.goal).toMatchObject({ status: "paused", stop: { reason: "plan_stopped" } });
    fails = false;
    const { state } = await say("/plan run");
    expect([state.plan.status, state.goal.status]).toEqual(["completed", "completed"]);
    expect(turns.slice(1).map(({ task }) => task.title)).toEqual(["One", "Two", "Two", "Three"]);
    expect(turns[3].prompt).toContain("disk on fire");
  });

  const asking = onTask("Two", (turn) =>
    turn.prompt.includes("blue") ? diligent()(turn) : turn.call("ask", { question: "Colour?" }),
  );

  test("ask blocks a task until the answer", async () => {
    const { result, say } = await approved({ agent: asking });
    expect(result.state.plan).toMatchObject({ status: "blocked", stop: { reason: "needs_user", detail: "Colour?" } });
    expect((await say("/plan")).action.result.message).toContain("Answer to carry on");
    expect((await say("blue")).state.plan.status).toBe("completed");
  });

  test("an answer does not lift the user's stop", async () => {
    const { say } = await approved({ agent: asking });
    await say("/stop");
    expect((await say("blue")).state.plan).toMatchObject({ status: "blocked", stop: { reason: "user" } });
    expect((await say("/plan run")).state.plan.status).toBe("completed");
  });

  test.each([
    ["/stop", "blocked", ["done", "todo", "todo"], "active"],
    ["/plan cancel", "cancelled", ["done", "cancelled", "cancelled"], "cleared"],
  ])("%s aborts the turn without waiting for it", async (command, plan, tasks, goal) => {
    const hold = latch();
    const { say } = harness({ agent: onTask("Two", hold.wait) });
    await say("/plan x");
    const run = say("/plan approve");
    const turn = await hold.reached;
    expect((await say("/plan another")).refusal.message).toContain("/plan cancel");
    expect((await say("/goal pause")).refusal.code).toBe("wrong_status");
    await say(command);
    const { state } = await run;
    expect([state.plan.status, statuses(state), state.goal.status]).toEqual([plan, tasks, goal]);
    expect([turn.signal.aborted, turn.ended, (await turn.call("task", { status: "done" })).ok]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("an unmet check adds repair tasks, planRepairs times at most", async () => {
    const { result, checks } = await approved({
      checker: answers(unmet("tests fail")),
      agent: diligent({ ...PLAN, check: "npm test" }),
    });
    expect(result.state.plan.tasks.slice(3)).toMatchObject([
      { description: "tests fail" },
      { description: "tests fail" },
    ]);
    expect(result.state.plan).toMatchObject({ status: "failed", stop: { reason: "check_unmet" } });
    expect(checks).toHaveLength(3);
    expect(checks[0]).toMatchObject({ subject: "plan", request: "x", objective: expect.stringContaining("npm test") });
  });

  test.each([
    [[unmet(), met], "completed", undefined],
    [[{ outcome: "impossible", reason: "no" }], "failed", "impossible"],
    [[{ outcome: "needs_user", reason: "key?" }], "blocked", "needs_user"],
    [["looks fine"], "blocked", "check_unreadable"],
    [[new Error("503")], "blocked", "check_error"],
  ])("the check's answers %j leave the plan %s", async (script, status, reason) => {
    const { plan } = (await approved({ checker: answers(...script) })).result.state;
    expect([plan.status, plan.stop?.reason]).toEqual([status, reason]);
  });

  test("a spent allowance blocks the plan, and a retry grants another", async () => {
    const agent = (turn) => turn.spend({ cost: 1 }).then(() => diligent()(turn));
    const { result, say } = await approved({ agent, limits: { cost: 2 } });
    expect([result.state.plan.stop.reason, statuses(result.state)]).toEqual(["budget", ["done", "done", "todo"]]);
    expect((await say("/plan run")).state.plan.status).toBe("completed");
  });
});

describe("parallel tasks", () => {
  const free = (id) => ({ id, title: id, dependsOn: [] });
  const plan = {
    goal: "g",
    tasks: [free("a"), free("b"), free("c"), { id: "d", title: "d", dependsOn: ["a", "b", "c"] }],
  };
  const tick = () => new Promise((resolve) => setTimeout(resolve, 2));

  test("run together up to the limit, and after what they depend on", async () => {
    const widths = [];
    let running = 0;
    const { say, turns } = harness({
      limits: { concurrency: 2 },
      async agent(turn) {
        widths.push(++running);
        await tick();
        running--;
        return diligent(plan)(turn);
      },
    });
    await say("/plan x");
    expect((await say("yes")).state.plan.status).toBe("completed");
    expect([Math.max(...widths), widths.at(-1)]).toEqual([2, 1]);
    for (const id of "abc") expect(turns.at(-1).context).toContain(`did ${id}`);
  });

  test.each([
    ["failed", ["failed", "done", "todo", "todo"]],
    ["blocked", ["blocked", "done", "done", "todo"]],
  ])("when one is %s, those under way still end", async (status, expected) => {
    const agent = async (turn) =>
      turn.task?.id === "a" ? { task: { status } } : tick().then(() => diligent(plan)(turn));
    const { say } = harness({ agent, limits: { concurrency: 2 } });
    await say("/plan x");
    const { state } = await say("yes");
    expect([state.plan.status, statuses(state)]).toEqual([status, expected]);
  });
});

test("a task's context stays small in a plan of 10,000 tasks", async () => {
  const tasks = Array.from({ length: 10_000 }, (_, index) => `Task ${index}`);
  let longest = 0;
  const { say } = harness({
    agent(turn) {
      longest = Math.max(longest, turn.context.length);
      return diligent({ goal: "g", tasks })(turn);
    },
  });
  await say("/plan x");
  expect((await say("yes")).state.plan.status).toBe("completed");
  expect(longest).toBeLessThan(1000);
});
