import assert from "node:assert/strict";
import { createEngine, memoryStore } from "goalpost";
import { modelAgent, modelChecker } from "goalpost/ai-sdk";
import { lookUp } from "./calls.js";
import { reader, repliesIn, say } from "./host.js";
import { reply, timed, timeWarm, verdict } from "./work.js";

const usage = { inputTokens: { total: 1000 }, outputTokens: { total: 50 } };

/** A model that streams at once what `answer` gives for each call, counted from 0: text, or a tool's input. */
function instantModel(answer) {
  let calls = 0;
  function* parts(index) {
    const said = answer(index);
    const isText = typeof said === "string";
    if (isText) {
      yield { type: "text-start", id: "text" };
      for (const delta of said.match(/.{1,64}/g)) yield { type: "text-delta", id: "text", delta };
      yield { type: "text-end", id: "text" };
    } else yield { type: "tool-call", toolCallId: `call_${index}`, toolName: "lookUp", input: JSON.stringify(said) };
    yield { type: "finish", finishReason: { unified: isText ? "stop" : "tool-calls" }, usage };
  }
  return {
    specificationVersion: "v3",
    provider: "instant",
    modelId: "instant",
    supportedUrls: {},
    doStream: async () => ({ stream: ReadableStream.from(parts(calls++)) }),
  };
}

// The window holds the whole history, so that no call is a request for a summary.
const agentOf = (answer) => modelAgent({ model: instantModel(answer), contextWindow: 1e7 });

export const goal = ({ size }) =>
  timeWarm(size, async (size) => {
    const store = memoryStore();
    const judge = (index) => JSON.stringify({ outcome: index + 1 < size ? "unmet" : "met", reason: verdict(index) });
    const checker = modelChecker({ model: instantModel(judge) });
    const engine = createEngine({ store, agent: agentOf(reply), checker, limits: { goalTurns: size } });
    const ms = await timed(() => say(engine, "goal", "/goal Make every test pass"));
    assert.equal((await reader(store).state("goal")).goal.status, "completed");
    assert.equal(repliesIn(await reader(store).history("goal")).length, size);
    return ms;
  });

export const toolCalls = ({ size }) =>
  timeWarm(size, async (size) => {
    const store = memoryStore();
    const engine = createEngine({
      store,
      agent: agentOf((index) => (index < size ? { index } : "Done.")),
      tools: { lookUp },
    });
    const ms = await timed(() => say(engine, "chat", "Go on"));
    assert.equal((await reader(store).history("chat")).filter(({ ok }) => ok).length, size);
    return ms;
  });
