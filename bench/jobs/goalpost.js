import assert from "node:assert/strict";
import { goalHost, hosts, openStore, reader, repliesIn } from "./host.js";
import { folderBytes, range, reply, timed, timeSteps } from "./work.js";

export async function steps(params) {
  return timeSteps(hosts[params.work](await openStore(params)), params);
}

/** Leaves the thread "goal" for other jobs, and names the end of its middle turn. */
export async function writeTurns(params) {
  const { engine, run, check } = goalHost(await openStore(params));
  const events = await run("goal", params.steps);
  await check("goal", params.steps);
  const ends = [];
  for await (const { type, seq } of engine.events("goal")) if (type === "turn.ended") ends.push(seq);
  await engine.close();
  // Just before the next turn ends, the thread holds half its replies and verdicts.
  return { events, turns: params.steps, middle: ends[params.steps / 2] - 1 };
}

export const bytes = ({ place }) => ({ bytes: folderBytes(place.folder) });

export async function reopen(params) {
  const engine = reader(await openStore(params));
  let state, history;
  const ms = await timed(async () => {
    state = await engine.state("goal");
    history = await engine.history("goal");
  });
  assert.equal(state.goal.iteration, params.fixture.turns);
  assertReplies(history, params.fixture.turns);
  return { ms };
}

export async function branch(params) {
  const store = await openStore(params);
  const engine = reader(store);
  await engine.history("goal");
  const ms = await timed(() => engine.dispatch("goal", { type: "rewind", to: params.fixture.middle }));
  assertReplies(await reader(store).history("goal"), params.fixture.turns / 2);
  return { ms };
}

function assertReplies(history, turns) {
  const texts = repliesIn(history).map(({ text }) => text);
  assert.deepEqual(texts, range(turns, reply));
}
