import { createEngine } from "goalpost";
import { modelAgent, modelChecker } from "goalpost/ai-sdk";
import { startProvider } from "./provider.ts";

/**
 * Drives one goal for `turns` turns against a provider with a small window, which the adapters are not told.
 * Each turn makes two tool calls in one reply. `onTurn` is called as each turn is checked.
 */
export async function longGoal({ wire, store, turns, onTurn = (_turn) => {} }) {
  let checked = 0;
  let summaries = 0;
  const answer = ({ role, results }) => {
    if (role === "summariser") return { say: `Summary ${++summaries}. ${"Pages were read. ".repeat(40)}` };
    if (role === "checker") {
      onTurn(++checked);
      return {
        say: JSON.stringify({ reason: `${turns - checked} to go`, outcome: checked < turns ? "unmet" : "met" }),
      };
    }
    if (results.length > 0) return { say: `Read part ${checked}.` };
    return { calls: [0, 1].map((page) => ["read", { page: 2 * checked + page }]) };
  };
  const { model, seen, close } = await startProvider(wire, answer, { window: 8000, record: false });
  const execute = ({ page }) => `Page ${page}. `.repeat(20 + ((page * 37) % 120));
  const engine = createEngine({
    store,
    agent: modelAgent({ model }),
    checker: modelChecker({ model }),
    tools: { read: { description: "Reads a page", inputSchema: { type: "object" }, readOnly: true, execute } },
    limits: { goalTurns: turns },
  });
  try {
    const { state, error } = await engine.stream({ threadId: "t", message: "/goal read the whole book" });
    return { goal: state.goal, error, summaries, ...seen };
  } finally {
    await engine.close();
    close();
  }
}
