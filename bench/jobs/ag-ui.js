// The handler is called directly, with no socket.
import assert from "node:assert/strict";
import { createEngine, memoryStore } from "goalpost";
import { agUiHandler } from "goalpost/ag-ui";
import { openStore, planHost, reader } from "./host.js";
import { reply, timed, timeWarm } from "./work.js";

/** Posts one run, with a user's message or none, and times it to the last byte of its stream. */
async function post(engine, threadId, content) {
  const handler = agUiHandler({ engine, authorize: () => true });
  const messages = content ? [{ id: "message", role: "user", content }] : [];
  const body = JSON.stringify({ threadId, runId: "run", messages, tools: [], context: [] });
  const request = new Request("http://localhost/", { method: "POST", body });
  let stream;
  const ms = await timed(async () => {
    stream = await (await handler(request)).text();
  });
  assert.match(stream.slice(stream.lastIndexOf("data: ")), /"RUN_FINISHED"/);
  return { ms, stream };
}

export const text = ({ size }) =>
  timeWarm(size, async (size) => {
    async function agent(turn) {
      for (let index = 0; index < size; index++) await turn.text(`word${index} `);
    }
    const { ms, stream } = await post(createEngine({ store: memoryStore(), agent }), "chat", "Go on");
    assert(stream.includes(`word${size - 1} `));
    return ms;
  });

export const plan = ({ size }) =>
  timeWarm(size, async (size) => {
    const { engine, prepare, check } = planHost(memoryStore());
    await prepare("plan", size);
    const { ms } = await post(engine, "plan", "/plan run");
    await check("plan", size);
    return ms;
  });

export async function reconnect(params) {
  const { ms, stream } = await post(reader(await openStore(params)), "goal");
  assert(stream.includes(reply(params.fixture.turns - 1)));
  return { ms };
}
