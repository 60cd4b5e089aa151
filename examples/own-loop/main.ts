import { createEngine, goalLine, memoryStore, todoLine } from "goalpost";
import { agentOf } from "./glue.ts";
import { Loop, type Model, type Tool } from "./loop.ts";

const notes: string[] = [];
const tools: Tool[] = [
  {
    name: "read",
    description: "Reads the release notes.",
    inputSchema: { type: "object" },
    readOnly: true,
    run: async () => ({ ok: true, output: notes.join("\n") || "Empty." }),
  },
  {
    name: "append",
    description: "Adds a line to the release notes.",
    inputSchema: { type: "object", properties: { line: { type: "string" } }, required: ["line"] },
    run: async ({ input }) => ({ ok: true, output: `Now ${notes.push((input as { line: string }).line)} lines.` }),
  },
];

/** The calls that stand in for a model's, a list for each turn. */
const script: [name: string, input: object][][] = [
  [
    ["read", {}],
    ["append", { line: "Too early" }],
    ["plan", { goal: "Start the notes", tasks: [{ title: "Add a heading" }] }],
  ],
  [
    ["append", { line: "# 1.0" }],
    ["task", { status: "done" }],
  ],
  [
    ["todo", { todos: [{ title: "Features", status: "done" }, { title: "Fixes" }] }],
    ["append", { line: "Features: search" }],
  ],
  [
    ["append", { line: "Fixes: none" }],
    ["todo", { todos: [{ title: "Fixes", status: "done" }] }],
  ],
];

const model: Model = async ({ transcript, note }) => {
  const opening = transcript.at(-1)?.role === "user";
  if (opening) console.log(`  the model is told: ${note?.match(/^\[[A-Z -]+\]/gm)?.join(" ")}`);
  const calls = (opening && script.shift()) || [];
  return {
    text: opening ? "" : "Done.",
    calls: calls.map(([name, input], index) => ({ id: `${transcript.length}-${index}`, name, input })),
    tokens: { input: 0, output: 0 },
  };
};

const loop = new Loop(model, tools);
const engine = createEngine({
  store: memoryStore(),
  agent: agentOf(loop),
  checker: async ({ subject }) =>
    subject === "plan" || notes.some((line) => line.startsWith("Fixes"))
      ? { outcome: "met", reason: "Nothing is missing." }
      : { outcome: "unmet", reason: "The fixes are missing." },
});

console.log("The model is a script. The loop, its tools and the engine are real.");
for (const message of ["/plan start the release notes", "/plan approve", "/goal the notes list features and fixes"]) {
  console.log(`\n> ${message}`);
  const from = loop.transcript.length;
  const { state } = await engine.stream({ threadId: "notes", message });
  for (const entry of loop.transcript.slice(from)) {
    if (entry.role === "tool" && !entry.ok) console.log(`  ${entry.output}`);
  }
  const lines = [`Plan · ${state.plan?.status}`, todoLine(state), goalLine(state, { achieved: "show" })];
  console.log(lines.filter(Boolean).join("\n"));
}
console.log(`\nThe notes:\n${notes.join("\n")}`);
await engine.close();
