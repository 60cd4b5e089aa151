import { current, type Draft, freeze, isDraft } from "immer";
import type { EventOf, EventType } from "../events/schemas.ts";
import type { Account, State } from "./state.ts";

/**
 * Reducers are written once, in mutating style. They record facts and never judge, and they share nothing
 * mutable with an event. They assign only to the objects that `spine` copies, and replace all else whole.
 */
export type Reducers = { [Type in EventType]?: (state: State, event: EventOf<Type>) => void };

/** `[...items, item]`, without the spare room that a spread leaves in its copy. */
export function plus<Item>(items: readonly Item[], item: Item): Item[] {
  return items.toSpliced(items.length, 0, item);
}

/** The value behind an immer draft, so that reading a long list does not draft each member. */
export function plain<T>(value: T): T {
  return isDraft(value) ? (current(value as Draft<T>) as T) : value;
}

/** A frozen copy of a value from an event, safe to hand to hosts. */
export function kept<T>(value: T): T {
  return typeof value === "object" && value !== null ? freeze(JSON.parse(JSON.stringify(value)), true) : value;
}

export function unspent(): Account["spent"] {
  return { turns: 0, tokens: 0, cost: 0, workMs: 0 };
}
