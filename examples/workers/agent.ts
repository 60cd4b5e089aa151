import { setTimeout as sleep } from "node:timers/promises";
import type { EngineOptions } from "goalpost";
import { postgresStore } from "goalpost/postgres";

/** What the web process and the workers share. The agent stands in for a model, and counts to three. */
export function engineOptions(): EngineOptions {
  return {
    store: postgresStore(process.env.DATABASE_URL ?? ""),
    limits: { leaseMs: 1000 },
    async agent({ state, signal }) {
      await sleep(200, undefined, { signal });
      return { text: `Counted ${state.goal?.iteration ?? 0} in process ${process.pid}` };
    },
    async checker({ state }) {
      const left = 3 - (state.goal?.iteration ?? 0);
      return left > 0 ? { outcome: "unmet", reason: `${left} to go` } : { outcome: "met", reason: "Reached three" };
    },
  };
}
