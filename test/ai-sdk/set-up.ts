import { createEngine, memoryStore } from "goalpost";
import { modelAgent, modelChecker } from "goalpost/ai-sdk";
import { expect, onTestFinished } from "vitest";
import { startProvider } from "./provider.ts";

export const WIRES = ["openai", "responses", "anthropic"];
export const verdict = (outcome, reason = "because", progress = true) => ({
  say: JSON.stringify({ reason, outcome, progress }),
});

/** Answers with each reply in turn, and the last one from then on. */
export const inOrder =
  (...replies) =>
  () =>
    replies.length > 1 ? replies.shift() : replies[0];

/** An engine whose agent and checker call a loopback provider. Any malformed request fails the test. */
export async function setUp(wire, answer, { window, settings, engine: overrides } = {}) {
  const provider = await startProvider(wire, answer, { window });
  const { model, seen } = provider;
  const written = [];
  const schema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
  const options = {
    store: memoryStore(),
    agent: modelAgent({ model, ...settings }),
    checker: modelChecker({ model, ...settings }),
    tools: {
      write: { description: "Writes", inputSchema: schema, execute: ({ text }) => `wrote ${written.push(text)}` },
      echo: {
        description: "Echoes",
        inputSchema: schema,
        readOnly: true,
        execute: ({ text, times = 1 }) => text.repeat(times),
      },
    },
    ...(typeof overrides === "function" ? overrides(model) : overrides),
  };
  const engine = createEngine(options);
  onTestFinished(async () => {
    await engine.close();
    provider.close();
    expect(seen.malformed).toEqual([]);
  });
  const send = (message, extras?) => engine.stream({ threadId: "t", message, ...extras });
  return { engine, options, send, seen, written, model };
}

export async function collect(source) {
  const all = [];
  for await (const each of source) all.push(each);
  return all;
}

export const textsOf = ({ entries }) => entries.map(({ text, name }) => text ?? name);
