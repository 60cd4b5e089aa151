import { setup } from "xstate";
import type { GoalStage, Verdict } from "../events/values.ts";
import { stepper } from "./chart.ts";

export type GoalTrigger =
  /** `halt` is the engine's pause. `finish` and `release` follow the goal's plan as it completes or is retried. */
  | { type: "activate" | "halt" | "finish" | "release" | "clear" | "replace" }
  /** The user's verbs. `held`: the goal belongs to a plan that is open. */
  | { type: "pause" | "resume" | "complete"; held: boolean }
  | { type: "claim"; checked: boolean }
  | { type: "verdict"; outcome: Verdict["outcome"] };

const removal = { clear: "cleared", replace: "cleared" } as const;
const met = { guard: "met", target: "completed" } as const;
const complete = { guard: "notHeld", target: "completed" } as const;

export const goalMachine = setup({
  types: { events: {} as GoalTrigger },
  guards: {
    notHeld: ({ event }) => "held" in event && !event.held,
    noChecker: ({ event }) => event.type === "claim" && !event.checked,
    met: ({ event }) => event.type === "verdict" && event.outcome === "met",
    impossible: ({ event }) => event.type === "verdict" && event.outcome === "impossible",
  },
}).createMachine({
  id: "goal",
  initial: "planning",
  states: {
    planning: { on: { activate: "active", ...removal } },
    active: {
      on: {
        pause: { guard: "notHeld", target: "paused" },
        halt: "paused",
        verdict: [met, { guard: "impossible", target: "paused" }],
        claim: { guard: "noChecker", target: "completed" },
        complete,
        finish: "completed",
        ...removal,
      },
    },
    paused: {
      on: {
        resume: { guard: "notHeld", target: "active" },
        release: "active",
        verdict: met,
        complete,
        finish: "completed",
        ...removal,
      },
    },
    completed: { on: { clear: "cleared" } },
    cleared: { type: "final" },
  } as const satisfies Record<GoalStage, unknown>,
});

export const stepGoal = stepper<GoalStage, typeof goalMachine>(goalMachine);
