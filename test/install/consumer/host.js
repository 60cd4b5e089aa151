// One process in a thread's life: node host.js ./SETUP.js MESSAGE
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createEngine } from "goalpost";

const [setup, message] = process.argv.slice(2);
const { store, agent } = await import(setup);
const file = `${setup}.notes`;
const lines = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0);

const engine = createEngine({
  store,
  agent,
  tools: {
    write: {
      description: "Adds a line to the notes.",
      inputSchema: { type: "object" },
      execute: () => appendFileSync(file, "A line\n") ?? `Line ${lines()} is written.`,
    },
  },
  checker: async ({ subject }) => ({
    outcome: lines() >= (subject === "plan" ? 2 : 5) ? "met" : "unmet",
    reason: `There are ${lines()} lines.`,
  }),
});
const { state, error } = await engine.stream({ threadId: "notes", message });
await engine.close();
console.log(JSON.stringify({ plan: state.plan.status, goal: state.goal, lines: lines(), error }));
