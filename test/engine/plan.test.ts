import { planCard } from "goalpost";
import { describe, expect, test } from "vitest";
import { answers, collect, diligent, harness, latch, met, PLAN, unmet } from "../support/harness.ts";

const decision = ({ plan }, decision, more = {}) => ({
  type: "plan.decide",
  proposalId: plan.id,
  version: plan.version,
  decision,
  ...more,
});

test("a plan is proposed, approved, run in order, and achieves its goal", async () => {
  const { say, turns, kinds } = harness();
  const proposed = await say("/plan ship the thing");
  expect(proposed.state.plan).toMatchObject({ status: "awaiting_approval", version: 1, goal: "Ship it" });
  expect(proposed.state.goal).toMatchObject({ status: "active", phase: "planning", objective: "ship the thing" });
  expect(turns[0].prompt).toBe("ship the thing");

  const run = say("/plan approve");
  const events = await collect(run);
  const { state } = await run;
  expect(kinds()).toEqual(["plan", "task", "task", "task"]);
  expect(state.plan.tasks.map(({ result }) => result)).toEqual(["did One", "did Two", "did Three"]);
  expect(state.goal).toMatchObject({
    status: "completed",
    phase: "achieved",
    objective: "Ship it",
    request: "ship the thing",
  });
  expect(turns[2].context).toContain("One: did One");
  const actions = events.filter(({ type }) => type === "action").map(({ action, status }) => `${action} ${status}`);
  expect(actions).toEqual(["plan running", "plan completed", "goal completed"]);
  expect(events.at(-1).type).toBe("done");
});

describe("approval", () => {
  test.each(["yes", " Y ", "APPROVE"])("%j approves", async (word) => {
    const { say } = harness();
    await say("/plan x");
    expect((await say(word)).state.plan.status).toBe("completed");
  });

  test("any other message asks for changes, and the old version is then stale", async () => {
    const { say, send, turns } = harness();
    const first = await say("/plan x");
    const second = await say("yes, but drop step two");
    expect(second.state.plan).toMatchObject({ status: "awaiting_approval", version: 2 });
    expect(turns[1].context).toContain("Your last proposal, version 1");
    expect((await send(decision(first.state, "approved"))).refusal.code).toBe("stale");
    expect((await say("/plan approve", { seen: first.state.seq })).refusal.code).toBe("stale");
    expect((await say("yes", { seen: first.state.seq })).refusal.code).toBe("stale");
    expect((await send(decision(second.state, "approved"))).state.plan.status).toBe("completed");
  });

  test("a yes sent before the proposal is a change request", async () => {
    const hold = latch();
    const { say, kinds } = harness({
      async agent(turn, count) {
        if (count === 1) await hold.wait();
        return diligent()(turn);
      },
    });
    const planning = say("/plan x");
    await hold.reached;
    const early = say("yes");
    await say("/plan");
    hold.release();
    await Promise.all([planning, early]);
    expect(kinds()).toEqual(["plan", "plan"]);
    expect((await early).state.plan).toMatchObject({ status: "awaiting_approval", version: 2 });
  });

  test("plan A's approval does nothing for plan B", async () => {
    const { say, send } = harness();
    const a = await say("/plan a");
    await say("/plan b");
    const { refusal, state } = await send(decision(a.state, "approved"));
    expect([refusal.code, state.plan.status]).toEqual(["stale", "awaiting_approval"]);
  });

  test("two clients approving at once make one run", async () => {
    const one = harness();
    const other = harness({ store: one.store });
    const { state } = await one.say("/plan x");
    const results = await Promise.all([one, other].map(({ send }) => send(decision(state, "approved"))));
    expect(results.filter(({ refusal }) => refusal)).toHaveLength(1);
    expect([...one.kinds(), ...other.kinds()].filter((kind) => kind === "task")).toHaveLength(3);
  });

  test("tasks wait for the planning turn, which stays read-only", async () => {
    const hold = latch();
    const results = [];
    const { say, kinds } = harness({
      async agent(turn) {
        const result = await diligent()(turn);
        if (turn.kind !== "plan") return result;
        await hold.wait();
        results.push(await turn.guard({ name: "write", input: {} }, () => "written"), await turn.call("plan", PLAN));
      },
    });
    say("/plan x");
    await hold.reached;
    const approval = say("/plan approve");
    await say("/plan");
    expect(kinds()).toEqual(["plan"]);
    hold.release();
    expect((await approval).state.plan).toMatchObject({ status: "completed", version: 1 });
    expect(results.map(({ ok }) => ok)).toEqual([false, false]);
  });

  test("rejecting cancels the plan and clears its draft goal", async () => {
    const { say, send } = harness();
    const { state } = await send(decision((await say("/plan x")).state, "rejected"));
    expect([state.plan.status, state.goal.status, state.goal.phase]).toEqual(["cancelled", "cleared", "planning"]);
  });

  test("a proposal still awaits approval when its turn throws", async () => {
    const { say } = harness({
      agent: async (turn) => (await turn.call("plan", PLAN)) && Promise.reject(new Error("boom")),
    });
    expect(await say("/plan x")).toMatchObject({ error: "boom", state: { plan: { status: "awaiting_approval" } } });
  });
});

describe("plan mode", () => {
  test("only built-in and read-only tools run", async () => {
    const ran = [];
    const tool = (name, readOnly) => ({
      description: name,
      inputSchema: { type: "object" },
      readOnly,
      execute: () => ran.push(name),
    });
    const tools = {
      read: tool("read", true),
      write: tool("write", undefined),
      shell: tool("shell", ({ safe }) => safe),
      promised: tool("promised", async () => true),
      thrower: tool("thrower", () => JSON.parse("{")),
    };
    let results;
    const { say, turns } = harness({
      tools,
      async agent(turn) {
        const calls = [
          ["plan", PLAN],
          ["write"],
          ["undeclared"],
          ["shell", { safe: false }],
          ["promised"],
          ["thrower"],
          ["read"],
          ["shell", { safe: true }],
        ];
        results = await Promise.all(calls.map(([name, input = {}]) => turn.call(name, input)));
      },
    });
    await say("/plan x");
    expect(ran).toEqual(["read", "shell"]);
    for (const denied of results.slice(1, 6))
      expect(denied).toEqual({ ok: false, output: expect.stringContaining("plan mode") });
    expect(turns[0].tools.map(({ name }) => name)).not.toContain("write");
  });

  test("/plan on closes the gate on a turn that is already running", async () => {
    const hold = latch();
    let result;
    const { say } = harness({
      async agent(turn) {
        await hold.wait();
        result = await turn.begin({ name: "write", input: {} });
      },
    });
    const chat = say("hello");
    await hold.reached;
    await say("/plan on");
    hold.release();
    await chat;
    expect(result.denied).toContain("plan mode");
  });

  test("/plan off cancels the plan and makes the draft the user's goal", async () => {
    const { say, kinds } = harness();
    await say("/plan x");
    const { state } = await say("/plan off");
    expect(state.plan.status).toBe("cancelled");
    expect(state.goal).toMatchObject({ status: "active", phase: "active", objective: "x", pursuit: "steer" });
    await say("go on");
    expect(kinds()).toEqual(["plan", "goal"]);
  });

  test("startInPlanMode makes the first message a request", async () => {
    const { say, send } = harness({ startInPlanMode: true });
    expect((await say("build it")).state.plan.status).toBe("awaiting_approval");
    await send({ type: "rewind", to: 0 });
    expect((await say("build it otherwise")).state.plan.status).toBe("awaiting_approval");
  });

  test("a planning question offers options, and its answer takes another planning turn", async () => {
    const { say, turns } = harness({
      agent: (turn, count) =>
        count === 1 ? turn.call("ask", { question: "Which?", options: ["a", "b"] }) : diligent()(turn),
    });
    expect((await say("/plan x")).state.questions).toMatchObject([{ text: "Which?", options: ["a", "b"] }]);
    expect((await say("b")).state).toMatchObject({ questions: [], plan: { status: "awaiting_approval" } });
    expect(turns[1]).toMatchObject({ kind: "plan", prompt: "b" });
  });
});

describe("beside the user's own goal", () => {
  async function planning(checker) {
    const thread = harness({ checker });
    await thread.say("/plan x");
    await thread.say("/goal mine");
    return thread;
  }

  test("the goal waits for the plan, and is then checked and carries on", async () => {
    const { say, kinds, checks } = await planning(answers(met, unmet(), met));
    expect(kinds()).toEqual(["plan"]);
    expect((await say("/plan run")).state.goal).toMatchObject({ objective: "mine", status: "completed" });
    expect(checks.map(({ subject }) => subject)).toEqual(["plan", "goal", "goal"]);
  });

  test("a cancelled plan pauses it", async () => {
    const { say } = await planning(answers(met));
    expect((await say("/plan cancel")).state.goal).toMatchObject({
      status: "paused",
      stop: { reason: "plan_stopped" },
    });
  });
});

test("the card shows file names that Markdown would change as code", async () => {
  const { say } = harness({ agent: diligent({ ...PLAN, files: ["pkg/__init__.py", "src/*/*.ts", "a_b.ts"] }) });
  expect(planCard((await say("/plan x")).state).markdown).toContain("- `pkg/__init__.py`\n- `src/*/*.ts`\n- a_b.ts");
});
