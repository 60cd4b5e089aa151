import { createEngine, goalLine, memoryStore } from "goalpost";
import { replay, threadState } from "goalpost/core";

let pages = 0;
const engine = createEngine({
  store: memoryStore(),
  tools: {
    write: {
      description: "Writes a page.",
      inputSchema: { type: "object", required: ["title"] },
      execute: () => `page ${++pages}`,
    },
  },
  checker: async ({ subject }) => ({ outcome: subject === "plan" || pages >= 5 ? "met" : "unmet", reason: `${pages}` }),
  async agent(turn) {
    await turn.call("write", { title: "Next" });
    if (turn.kind === "plan") await turn.call("plan", { goal: "Start", tasks: ["One", "Two"] });
    if (turn.kind === "task") await turn.call("task", { status: "done" });
  },
});

const lines = [];
for (const message of ["/plan start", "/plan approve", "/goal write five pages"]) {
  const { state } = await engine.stream({ threadId: "t", message });
  lines.push(`${state.plan.status}, ${pages} pages`);
}
const events = [];
for await (const event of engine.events("t")) events.push(event);
await engine.close();
lines.push(goalLine(threadState(replay("t", events)), { achieved: "show" }));
document.body.append(Object.assign(document.createElement("pre"), { textContent: lines.join("\n") }));
