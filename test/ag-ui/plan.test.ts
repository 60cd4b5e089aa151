import { agUiHandler } from "goalpost/ag-ui";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { answers, diligent, harness, met, PLAN, unmet } from "../support/harness.ts";
import { connect, listen, ofType, serve } from "./serve.ts";

const inputs = async (h) => (await h.log()).filter(({ type }) => type === "input.received").map((e) => e.command.type);

test("one client takes a question, a change, an approval and a goal to their ends", async () => {
  const h = await serve({
    checker: answers(met, unmet(), met),
    agent: async (turn, count) => {
      if (count === 1) return void (await turn.call("ask", { question: "Where?", options: ["Here", "There"] }));
      return diligent()(turn);
    },
  });
  const client = h.connect();
  const { agent } = client;

  await client.say("/plan ship it");
  expect(agent.pendingInterrupts).toMatchObject([
    { reason: "question", message: "Where?", metadata: { options: ["Here", "There"] } },
  ]);
  await client.answer("There");
  expect(agent.pendingInterrupts).toMatchObject([{ reason: "approval", metadata: { version: 1 } }]);
  expect(agent.pendingInterrupts[0].message).toContain("1. One");
  await client.answer({ decision: "changes_requested", feedback: "Faster" });
  expect(agent.pendingInterrupts).toMatchObject([{ metadata: { proposalId: agent.state.plan.id, version: 2 } }]);

  const events = await client.answer({ decision: "approved" });
  expect(events.map(({ type }) => type).slice(0, 2)).toEqual(["RUN_STARTED", "STATE_SNAPSHOT"]);
  expect(ofType(events, "STATE_SNAPSHOT")).toHaveLength(1);
  expect(agent.state.plan.status).toBe("completed");
  expect(agent.state).toEqual(await h.state());
  expect(agent.pendingInterrupts).toEqual([]);

  await client.say("/goal polish it");
  expect(agent.state.goal).toMatchObject({ status: "completed", iteration: 2 });
  expect(agent.state).toEqual(await h.state());
  expect(await inputs(h)).toEqual(["plan.start", "answer", "plan.decide", "plan.decide", "goal.set"]);
  expect(client.lines().filter((line) => /^(user|goalpost)/.test(line))).toEqual([
    "user: /plan ship it",
    "goalpost: Plan mode is on. Nothing is changed until you approve a plan.",
    "user: There",
    "user: Faster",
    "goalpost: The plan is completed.",
    "goalpost: The goal is achieved: It holds.",
    "user: /goal polish it",
    "goalpost: Goal set: polish it",
    "goalpost: The goal is achieved: It holds.",
  ]);
  expect(ofType(client.events, "MESSAGES_SNAPSHOT")).toEqual([]);
});

test.each([
  [true, "completed"],
  [{ approved: true }, "completed"],
  [{ decision: "approved", feedback: null, approver: "the boss" }, "completed"],
  [false, "cancelled"],
  [{ decision: "rejected" }, "cancelled"],
  [{ approved: false, feedback: "Shorter" }, "awaiting_approval"],
])("the payload %j leaves the plan %s", async (payload, status) => {
  const h = await serve();
  const client = h.connect();
  await client.say("/plan go");
  await client.answer(payload);
  expect(client.agent.state.plan.status).toBe(status);
  expect(JSON.stringify(await h.log())).not.toContain("the boss");
});

test.each([
  ["an interrupt", (client) => client.answer(true)],
  ["a typed yes", (client) => client.say("yes")],
  ["a command", (client) => client.say("/plan approve")],
])("%s cannot approve a version that the client has not seen", async (_, approve) => {
  const h = await serve();
  const client = h.connect();
  await client.say("/plan go");
  await h.say("Change it");
  await approve(client);
  expect(h.kinds()).not.toContain("task");
  expect(client.agent.pendingInterrupts).toMatchObject([{ metadata: { version: (await h.state()).plan.version } }]);
  await approve(client);
  expect(client.agent.state.plan.status).toBe("completed");
});

test("a stale approval says why it was refused", async () => {
  const h = await serve();
  const client = h.connect();
  await client.say("/plan go");
  await h.say("Change it");
  expect((await client.answer(true)).at(-1).result.refusal.code).toBe("stale");
  expect(client.lines().at(-1)).toContain("look at version 2");
});

test("a cancelled interrupt decides nothing, and comes again", async () => {
  const h = await serve();
  const client = h.connect();
  await client.say("/plan go");
  const [interrupt] = client.agent.pendingInterrupts;
  await client.say("/plan status");
  expect(client.lines().at(-1)).toContain("waiting for approval");
  expect(client.agent.pendingInterrupts).toEqual([interrupt]);
  await client.say("/plan cancel");
  expect(client.agent.pendingInterrupts).toEqual([]);
});

test("two clients that approve at once make one approval, and both see it through", async () => {
  const h = await serve();
  const [one, two] = [h.connect(), h.connect()];
  await one.say("/plan go");
  await two.run();
  await Promise.all([one.answer(true), two.answer({ decision: "approved" })]);
  expect(await inputs(h)).toEqual(["plan.start", "plan.decide"]);
  for (const { agent } of [one, two]) expect(agent.state).toEqual(await h.state());
});

test("a plan can be approved again after a rewind", async () => {
  const h = await serve();
  const client = h.connect();
  await client.say("/plan go");
  const { seq } = client.agent.state;
  await client.answer(true);
  await h.send({ type: "rewind", to: seq });
  await client.run();
  expect(client.lines()).toHaveLength(4);
  await client.answer(true);
  expect(client.agent.state.plan.status).toBe("completed");
});

test("parallel tasks keep their own messages, and their questions are answered in one request", async () => {
  const tasks = ["A", "B"].map((title) => ({ title, dependsOn: [] }));
  const asked = new Set();
  const h = await serve({
    limits: { concurrency: 2 },
    agent: async (turn) => {
      if (turn.kind === "plan") return void (await turn.call("plan", { ...PLAN, tasks }));
      const { title } = turn.task;
      if (!asked.has(title) && asked.add(title)) return void (await turn.call("ask", { question: `${title}?` }));
      for (const part of [1, 2, 3]) {
        turn.text(`${title}${part}`);
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      return { task: { status: "done" } };
    },
  });
  const client = h.connect();
  await client.say("/plan go");
  await client.answer(true);
  expect(client.agent.pendingInterrupts.map(({ message }) => message)).toEqual(["A?", "B?"]);
  const deltas = ofType(await client.answer("Yes"), "TEXT_MESSAGE_CONTENT").map(({ delta }) => delta);
  expect(deltas.indexOf("B1")).toBeLessThan(deltas.indexOf("A3"));
  expect(client.lines()).toEqual(expect.arrayContaining(["assistant: A1A2A3", "assistant: B1B2B3"]));
  expect(client.agent.state.plan.status).toBe("completed");
});

test("a failed turn is a RUN_ERROR, unless that would leave the client on an old interrupt", async () => {
  const h = await serve({
    agent: async (turn) => {
      if (turn.kind !== "plan") throw new Error("No model");
      await turn.call("plan", PLAN);
    },
  });
  const client = h.connect();
  expect((await client.say("Hello")).at(-1)).toMatchObject({ type: "RUN_ERROR", code: "turn_failed" });
  await client.say("/plan go");
  expect((await client.answer(true)).at(-1)).toMatchObject({ type: "RUN_FINISHED", result: { error: "No model" } });
  expect(client.lines()).toContain("goalpost: The turn failed: No model");
  expect(client.agent.pendingInterrupts).toEqual([]);
});

test("it mounts in Hono", async () => {
  const handler = agUiHandler({ engine: harness().engine, authorize: () => true });
  const app = new Hono().post("/agent", (context) => handler(context.req.raw));
  const client = connect(`${await listen(app.fetch)}agent`);
  await client.say("/plan go");
  await client.answer(true);
  expect(client.agent.state.plan.status).toBe("completed");
});
