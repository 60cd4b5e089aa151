import type { Limits, Stop } from "../events/values.ts";
import { accountOf, payerOf } from "../projections/queries.ts";
import type { Account, OpenTurn, State } from "../projections/state.ts";
import type { Settings } from "./settings.ts";

const METERS = [
  { meter: "tokens", limit: "tokens", noun: "token" },
  { meter: "cost", limit: "cost", noun: "cost" },
  { meter: "workMs", limit: "workMs", noun: "working time" },
  { meter: "turns", limit: "goalTurns", noun: "turn" },
] as const;

/** Why no more work may start on an account, when its allowance is spent. */
export function budgetStop({ terms, spent }: Account): Stop | undefined {
  for (const { meter, limit, noun } of METERS) {
    const allowed = terms?.limits[limit];
    if (allowed === undefined || !reaches(spent[meter], allowed)) continue;
    const used = Number(spent[meter].toPrecision(12));
    return { reason: "budget", detail: `The ${noun} limit is reached: ${used} used of ${allowed} (limits.${limit}).` };
  }
  return undefined;
}

/** Whether work under way may make another model call. Its own turn is already paid for. */
export function canSpend(account: Account | undefined): boolean {
  return !account || !budgetStop({ ...account, spent: { ...account.spent, turns: 0 } });
}

/** The limits that a turn's goal or plan recorded, else the engine's. */
export function limitsOf(state: State, turn: OpenTurn, settings: Settings): Limits {
  return accountOf(state, payerOf(turn))?.terms?.limits ?? settings.limits;
}

/** Ten calls at 0.1 reach a limit of 1, though their sum in floating point falls short. */
function reaches(used: number, allowed: number): boolean {
  return used >= allowed * (1 - 1e-12);
}
