import { plain, type Reducers } from "./reducer.ts";

export const todoReducers: Reducers = {
  "todos.changed"(state, { changes, removed }) {
    const gone = new Set(removed);
    const todos = plain(state.todos).slice();
    const positionOf = positions(todos, "id", changes.length);
    for (const { id, title, from, to } of changes) {
      const position = from === null ? -1 : positionOf(id);
      todos[position < 0 ? todos.length : position] = Object.freeze({ id, title, status: to });
    }
    state.todos = gone.size > 0 ? todos.filter(({ id }) => !gone.has(id)) : todos;
  },
};

/** Finds the first item with a given key, or -1. An index pays for itself only over many `lookups`. */
export function positions<Key extends string>(
  items: readonly Record<Key, string>[],
  key: Key,
  lookups: number,
): (value: string) => number {
  if (lookups < 16) return (value) => items.findIndex((item) => item[key] === value);
  const index = new Map(items.map((item, position) => [item[key], position] as const).reverse());
  return (value) => index.get(value) ?? -1;
}

/** The number that a to-do id stands for, when it is one that the engine could have issued. */
export function todoNumber(id: string): number | undefined {
  return /^[1-9]\d{0,8}$/.test(id) ? Number(id) : undefined;
}
