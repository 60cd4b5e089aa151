import { createEngine } from "goalpost";
import { collect } from "../support/harness.ts";

const PLAN = {
  goal: "Move checkout to the new payments API",
  rules: ["Keep the public routes as they are"],
  check: "The checkout tests pass",
  tasks: [
    { id: "map", title: "Map every call to the old client" },
    { id: "charge", title: "Port charges", dependsOn: ["map"] },
    { id: "refund", title: "Port refunds", dependsOn: ["map"] },
    { id: "hooks", title: "Verify webhook signatures", dependsOn: ["map"] },
    { id: "drop", title: "Delete the old client", dependsOn: ["charge", "refund", "hooks"] },
    { id: "docs", title: "Update the runbook", dependsOn: ["drop"] },
  ],
};

const TODOS = ["Rotate the sandbox key", "Cover partial refunds", "Tell the support team"];

const VERDICTS = [
  { outcome: "unmet", reason: "2 of 48 tests fail: partial refunds round the wrong way." },
  { outcome: "met", reason: "All 48 checkout tests pass." },
  { outcome: "unmet", reason: "p95 is 410 ms." },
  { outcome: "unmet", reason: "p95 is 340 ms." },
  { outcome: "impossible", reason: "The provider alone takes 310 ms." },
  { outcome: "unmet", reason: "p95 is 380 ms." },
  { outcome: "met", reason: "p95 is 340 ms." },
];

/** Writes a thread with a plan that fails, is retried and repaired, then a goal that pauses, and a rewind. Returns its log. */
export async function tellStory(store, threadId = "checkout") {
  let [turns, checks, hookTries] = [0, 0, 0];
  const todos = (done) =>
    TODOS.map((title, index) => ({ title, status: ["done", "doing", "todo"][Math.sign(index - done) + 1] }));
  const engine = createEngine({
    store: { ...store, close: async () => {} },
    tools: {
      shell: { description: "Runs a command", inputSchema: { type: "object" }, execute: () => "46 passed, 2 failed" },
    },
    async agent(turn) {
      await turn.spend({ input_tokens: 2400 + ++turns * 520, output_tokens: 500 + ((turns * 737) % 2100) });
      if (turn.kind === "plan") return void (await turn.call("plan", PLAN));
      await turn.call("shell", { command: "npm test -- checkout" });
      if (turn.kind !== "task") return { text: "Cached the price lookups." };
      if (turn.task.order < 3) await turn.call("todo", { todos: todos(turn.task.order) });
      if (turn.task.id === "hooks" && hookTries++ === 0) throw new Error("WEBHOOK_SECRET is not set");
      return { task: { status: "done", note: `${turn.task.order + 2} files changed` } };
    },
    async checker(check) {
      await check.spend({ input_tokens: 1500, output_tokens: 60 });
      return VERDICTS[checks++];
    },
  });
  const say = (message) => engine.stream({ threadId, message });
  await say("/plan move checkout to the new payments API");
  await say("/plan run");
  const { state } = await say("/plan run");
  await say("/goal checkout answers in under 300 ms");
  await engine.dispatch(threadId, { type: "rewind", to: state.seq });
  await say("/goal checkout answers in under 350 ms");
  const events = await collect(engine.events(threadId));
  await engine.close();
  return events;
}
