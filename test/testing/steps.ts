import { simulate } from "goalpost/testing";
import { expect } from "vitest";

export const say = (message, engine = 0) => ({ do: "say", message, engine });
export const work = (script = {}) => ({ do: "work", ...script });
export const calling = (name, input = {}, more = false) => work({ turn: { calls: [{ name, input }] }, more });
export const wait = (ms) => ({ do: "wait", ms });

export const eventsOf = (commits) => commits.flatMap(({ events }) => events);

/** The first thread's events, from a scenario that must break nothing. */
export async function played(scenario) {
  const { violations, logs } = await simulate(scenario);
  expect(violations).toEqual([]);
  return eventsOf(logs.t ?? []);
}
