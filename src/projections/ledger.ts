import type { EventOf } from "../events/schemas.ts";
import { plain, type Reducers } from "./reducer.ts";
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
    if (key !== undefined) ledger.keys = [...plain(ledger.keys).slice(1 - RETRY_KEYS), key];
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
  "todos.changed"(state, { changes }) {
    for (const { id, from } of changes) {
      if (from !== null) continue;
      const number = todoNumber(id);
      if (number === undefined) state.ledger.todoNames.push(id);
      else state.ledger.nextTodo = Math.max(state.ledger.nextTodo, number + 1);
    }
  },
  "thread.rewound"(state, event) {
    carry(state, event);
    state.ledger.rewinds.push({ seq: event.seq, target: event.target });
  },
  "thread.forked": carry,
};
