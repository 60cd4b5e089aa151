import { expect, test } from "vitest";
import { ARROWS, explore } from "./explore.ts";

// `npm run test:explore` has the full bounds.
test("within small bounds, every state keeps the invariants and can be brought to rest, and every arrow is taken", () => {
  const explorations = [
    { ownGoals: false, repairs: 1, questions: 0 },
    { ownGoals: false, checker: false },
    { tasks: 0, iterations: 2, questions: 0 },
    { tasks: 0, checker: false, todos: 1 },
  ];
  const taken = new Set(explorations.flatMap((bounds) => [...explore(bounds).arrows]));
  expect([...taken].sort()).toEqual([...ARROWS].sort());
});
