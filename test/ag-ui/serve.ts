import { once } from "node:events";
import { createServer } from "node:http";
import { HttpAgent } from "@ag-ui/client";
import { EventSchema } from "@ag-ui/core/schemas";
import { getRequestListener } from "@hono/node-server";
import { agUiHandler } from "goalpost/ag-ui";
import { expect, onTestFinished, vi } from "vitest";
import { harness } from "../support/harness.ts";

export async function listen(handler) {
  const server = createServer(getRequestListener(handler, { overrideGlobalObjects: false })).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/`;
}

/** An engine behind the handler on node:http. The test fails if AG-UI's client warns of anything. */
export async function serve(engineOptions = {}, handlerOptions = {}) {
  const h = harness(engineOptions);
  const handler = agUiHandler({ engine: h.engine, authorize: () => true, ...handlerOptions });
  const url = await listen(handler);
  const warn = vi.spyOn(console, "warn");
  onTestFinished(() => {
    const warnings = warn.mock.calls;
    warn.mockRestore();
    expect(warnings).toEqual([]);
  });
  return { ...h, handler, url, connect: () => connect(url) };
}

/** AG-UI's own client on thread "t". Each event that it gets must fit the protocol's schemas. */
export function connect(url) {
  const agent = new HttpAgent({ url, threadId: "t" });
  const events = [];
  agent.subscribe({ onEvent: ({ event }) => void events.push(event) });

  async function run(parameters?) {
    const from = events.length;
    await agent.runAgent(parameters);
    return events.slice(from).map((event) => EventSchema.parse(event));
  }
  const add = (content) => agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
  const resume = (entry) => ({ resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, ...entry })) });
  return {
    agent,
    events,
    run,
    say(content) {
      add(content);
      return run(resume({ status: "cancelled" }));
    },
    answer: (payload) => run(resume({ status: "resolved", payload })),
    until: (check) => vi.waitFor(() => expect(check()).toBeTruthy(), { interval: 5, timeout: 20_000 }),
    /** The conversation, a line for each message. */
    lines: () =>
      agent.messages.map(({ role, name, content, toolCalls }) =>
        toolCalls ? `call: ${toolCalls[0].function.name}` : `${name ?? role}: ${content}`,
      ),
  };
}

export const ofType = (events, type) => events.filter((event) => event.type === type);

export const bodyOf = (content, rest = {}) => ({
  threadId: "t",
  runId: "r",
  messages: [{ id: "m", role: "user", content }],
  ...rest,
});

export const post = (body, init = {}) =>
  new Request("http://localhost/", {
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });

export const framesOf = async (response) =>
  (await response.text())
    .split("\n\n")
    .filter((frame) => frame.startsWith("data: "))
    .map((frame) => EventSchema.parse(JSON.parse(frame.slice(6))));
