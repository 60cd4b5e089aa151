import type { EventOf } from "../events/schemas.ts";
import { plus, type Reducers } from "./reducer.ts";
import type { State } from "./state.ts";
import { todoNumber } from "./todos.ts";

const RETRY_KEYS = 1000;

function carry({ ledger }: State, event: EventOf<"thread.rewound" | "thread.forked">): void {
  ledger.topVersion = Math.max(ledger.topVersion, event.topVersion);
  ledger.nextTodo = Math.max(ledger.nextTodo, event.nextTodo);
}

/** These see every event, abandoned branches included, and touch nothing but the ledger. */
export const ledgerReducers: Reducers = {
  "input.received"({ ledger }, { key }) {
    if (key !== undefined) ledger.keys = plus(ledger.keys.slice(1 - RETRY_KEYS), key);
  },
  "usage.spent"({ ledger: { usage } }, { usage: { input_tokens = 0, output_tokens = 0, cost = 0 } }) {
    usage.input_tokens += input_tokens;
    usage.output_tokens += output_tokens;
    usage.total_tokens += input_tokens + output_tokens;
    usage.cost += cost;
  },
  "plan.proposed"({ ledger }, { version }) {
    ledger.topVersion = Math.max(ledger.topVersion, version);
  },
  "todos.changed"({ ledger }, { changes }) {
    const added = changes.filter(({ from }) => from === null).map(({ id }) => id);
    const names = added.filter((id) => todoNumber(id) === undefined);
    if (names.length > 0) ledger.todoNames = ledger.todoNames.concat(names);
    for (const id of added) ledger.nextTodo = Math.max(ledger.nextTodo, (todoNumber(id) ?? 0) + 1);
  },
  "thread.rewound"(state, event) {
    carry(state, event);
    state.ledger.rewinds = plus(state.ledger.rewinds, { seq: event.seq, target: event.target });
  },
  "thread.forked": carry,
};
