// The engine's other calls. Each takes a `size`, and is timed once as a whole.
import assert from "node:assert/strict";
import { createEngine, memoryStore } from "goalpost";
import { collect, goalHost, openStore, planHost, reader, repliesIn, say } from "./host.js";
import { range, taskResult, timed, timeWarm } from "./work.js";

export const lookUp = {
  description: "Looks a module up.",
  inputSchema: { type: "object", properties: { index: { type: "number" } }, required: ["index"] },
  readOnly: true,
  execute: ({ index }) => taskResult(index),
};

/** Times one chat turn, then gives `check` an engine that has only the store to go on. */
function oneTurn(size, agent, check) {
  return timeWarm(size, async (size) => {
    const store = memoryStore();
    const limits = { toolCallsPerTurn: 1e9 };
    const engine = createEngine({ store, limits, tools: { lookUp }, agent: (turn) => agent(turn, size) });
    const ms = await timed(() => say(engine, "chat", "Go on"));
    await check(reader(store), size);
    return ms;
  });
}

async function call(turn, name, input) {
  const { ok, output } = await turn.call(name, input);
  assert(ok, output);
}

export const toolCalls = ({ size }) =>
  oneTurn(
    size,
    async (turn, size) => {
      for (let index = 0; index < size; index++) {
        await turn.spend({ input_tokens: 1000, output_tokens: 50 });
        await call(turn, "lookUp", { index });
      }
    },
    async (engine, size) => {
      assert.equal((await engine.state("chat")).usage.total_tokens, size * 1050);
      assert.equal((await engine.history("chat")).filter(({ ok }) => ok).length, size);
    },
  );

export const todos = ({ size }) =>
  oneTurn(
    size,
    async (turn, size) => {
      const todos = range(size, (index) => ({ title: `Port module ${index}` }));
      await call(turn, "todo", { todos });
      for (const { title } of todos) await call(turn, "todo", { todos: [{ title, status: "done" }] });
    },
    async (engine, size) => {
      assert.equal((await engine.state("chat")).todos.filter(({ status }) => status === "done").length, size);
    },
  );

export const propose = ({ size }) =>
  timeWarm(size, async (size) => {
    const store = memoryStore();
    const ms = await timed(() => planHost(store).prepare("plan", size));
    assert.equal((await reader(store).state("plan")).plan.tasks.length, size);
    return ms;
  });

/** One task, then all but the last side by side, then one that waits for them all. */
function diamond(index, size) {
  const dependsOn = index === size - 1 ? range(index, (before) => `t${before}`) : index === 0 ? [] : ["t0"];
  return { id: `t${index}`, dependsOn };
}

export const graph = ({ size, concurrency }) =>
  timeWarm(size, async (size) => {
    const { prepare, run, check } = planHost(memoryStore(), { shape: diamond, limits: { concurrency } });
    await prepare("plan", size);
    const ms = await timed(() => run("plan"));
    await check("plan", size);
    return ms;
  });

/** Times a goal of `size` turns. */
function goalOf(size, options, alongside) {
  return timeWarm(size, async (size) => {
    const { engine, run, check } = goalHost(memoryStore(), options);
    const ms = await timed(() => Promise.all([alongside?.(engine, size), run("goal", size)]));
    await check("goal", size);
    return ms;
  });
}

export const turnHistory = ({ size }) =>
  goalOf(size, {
    onTurn: async (turn) => assert((await turn.history()).length >= turn.state.goal.iteration - 1),
    onCheck: ({ evidence }) => assert(Buffer.byteLength(evidence) > 0),
  });

async function watchTurns(engine, turns) {
  let ended = 0;
  for await (const { type } of engine.watch("goal", { after: 0 })) {
    if (type === "turn.ended" && ++ended === turns) return;
  }
  assert.fail("The watch ended early.");
}

export const watchLive = ({ size }) =>
  goalOf(size, {}, (engine, size) => Promise.all(range(10, () => watchTurns(engine, size))));

/** A job that times one call on the stored thread "goal", from a process that has not seen it. */
const onStored = (work, check) => async (params) => {
  const store = await openStore(params);
  const ms = await timed(() => work(reader(store), params.fixture));
  await check?.(reader(store), params.fixture);
  return { ms };
};

const hasReplies =
  (threadId) =>
  async (engine, { turns }) =>
    assert.equal(repliesIn(await engine.history(threadId)).length, turns);

export const history = onStored(hasReplies("goal"));
export async function historyAgain(params) {
  const engine = reader(await openStore(params));
  await engine.history("goal");
  return { ms: await timed(() => hasReplies("goal")(engine, params.fixture)) };
}
export const watchStored = onStored((engine, { turns }) => watchTurns(engine, turns));
export const events = onStored(async (engine, fixture) =>
  assert.equal((await collect(engine.events("goal"))).length, fixture.events),
);
export const stateAt = onStored(async (engine, { middle }) =>
  assert.equal((await engine.state("goal", { at: middle })).goal.status, "active"),
);
export const fork = onStored((engine) => engine.fork("goal", { as: "copy" }), hasReplies("copy"));
export const remove = onStored(
  (engine) => engine.delete("goal"),
  async (engine) => assert.equal((await engine.state("goal")).seq, 0),
);
