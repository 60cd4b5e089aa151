// One node that loops. Its outputs go in a DeltaChannel, so that a checkpoint holds only what is new.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Annotation, DeltaChannel, END, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { assertStored, stepOutput, timed, timeSteps } from "./work.js";

function openSaver({ store, place }) {
  if (store === "memory") return new MemorySaver();
  const saver = SqliteSaver.fromConnString(join(place.folder, "checkpoints.db"));
  saver.db.pragma("journal_mode = WAL");
  saver.db.pragma(`synchronous = ${store === "sqlite-power" ? "FULL" : "NORMAL"}`);
  return saver;
}

function graphOf(checkpointer, work) {
  const state = Annotation.Root({
    steps: Annotation,
    done: Annotation,
    outputs: () => new DeltaChannel((outputs, writes) => outputs.concat(writes)),
  });
  return new StateGraph(state)
    .addNode("step", ({ done }) => ({ done: done + 1, outputs: stepOutput[work](done) }))
    .addEdge(START, "step")
    .addConditionalEdges("step", ({ done, steps }) => (done < steps ? "step" : END))
    .compile({ checkpointer });
}

const thread = (id, more) => ({ configurable: { thread_id: id, ...more } });

function subjectOf(saver, work) {
  const graph = graphOf(saver, work);
  return {
    run: (id, steps) => graph.invoke({ steps, done: 0 }, { ...thread(id), durability: "sync", recursionLimit: 1e9 }),
    async check(id, steps) {
      assertStored((await graph.getState(thread(id))).values.outputs, work, steps);
      let checkpoints = 0;
      for await (const _ of saver.list(thread(id))) checkpoints++;
      assert(checkpoints >= steps, "LangGraph did not store each step.");
    },
  };
}

export const steps = (params) => timeSteps(subjectOf(openSaver(params), params.work), params);

/** Leaves the thread "goal" for other jobs, and names the checkpoint after its middle turn. */
export async function writeTurns(params) {
  const saver = openSaver(params);
  const { run, check } = subjectOf(saver, "turns");
  await run("goal", params.steps);
  await check("goal", params.steps);
  const { value } = await saver.list(thread("goal"), { filter: { step: params.steps / 2 } }).next();
  saver.db.close();
  return { turns: params.steps, middle: value.checkpoint.id };
}

export async function reopen(params) {
  const graph = graphOf(openSaver(params), "turns");
  let state;
  const ms = await timed(async () => {
    state = await graph.getState(thread("goal"));
  });
  assertStored(state.values.outputs, "turns", params.fixture.turns);
  return { ms };
}

export async function branch(params) {
  const { turns, middle } = params.fixture;
  const graph = graphOf(openSaver(params), "turns");
  await graph.getState(thread("goal"));
  const from = thread("goal", { checkpoint_ns: "", checkpoint_id: middle });
  const ms = await timed(() => graph.updateState(from, { steps: turns }, "step"));
  assertStored((await graph.getState(thread("goal"))).values.outputs, "turns", turns / 2);
  return { ms };
}
