import { produce } from "immer";
import type { LoggedEvent } from "../events/schemas.ts";
import { evidenceReducers } from "./evidence.ts";
import { goalReducers } from "./goal.ts";
import { ledgerReducers } from "./ledger.ts";
import { planReducers } from "./plan.ts";
import type { Reducers } from "./reducer.ts";
import { spine } from "./spine.ts";
import type { State } from "./state.ts";
import { todoReducers } from "./todos.ts";
import { turnOpener, workReducers } from "./work.ts";

/** Goes up whenever a reducer or the state's shape changes, so that older snapshots are rebuilt. */
export const REDUCER_VERSION = 2;

type Apply = (state: State, event: LoggedEvent) => void;

function combine(...tables: Reducers[]): Apply {
  const byType = new Map<string, Apply>();
  for (const [type, reducer] of tables.flatMap((table) => Object.entries(table as Record<string, Apply>))) {
    const earlier = byType.get(type);
    byType.set(type, earlier ? both(earlier, reducer) : reducer);
  }
  return (state, event) => {
    byType.get(event.type)?.(state, event);
    state.seq = event.seq;
  };
}

function both(first: Apply, second: Apply): Apply {
  return (state, event) => {
    first(state, event);
    second(state, event);
  };
}

const branchTables = [turnOpener, planReducers, goalReducers, todoReducers, evidenceReducers, workReducers];

/** Folds an event into a state that the caller owns, in place. */
export const apply: Apply = combine(...branchTables, ledgerReducers);
/** The two halves of `apply`, for a loader that skips abandoned branches. */
export const applyToBranch: Apply = combine(...branchTables);
export const applyToLedger: Apply = combine(ledgerReducers);

/**
 * The state after one event, deeply frozen. It is total, and changes no value in `state`. Before a
 * `thread.rewound`, pass the state that `graft` gives; `replay` does so for a whole log.
 */
export function evolve(state: State, event: LoggedEvent): State {
  return produce(state, (draft) => apply(draft as State, event));
}

/** `evolve` for several events, with one shallow copy in place of drafts and freezing. */
export function evolveAll(state: State, events: readonly LoggedEvent[]): State {
  const next = spine(state);
  for (const event of events) apply(next, event);
  return next;
}
