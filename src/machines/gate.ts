import { oneLine } from "../events/text.ts";
import { accountOf, inPlanMode, openTurn, payerOf } from "../projections/queries.ts";
import type { OpenTurn, State } from "../projections/state.ts";
import { canSpend, limitsOf } from "./allowance.ts";
import { Refused } from "./refusal.ts";
import { failTurn, theTurn } from "./results.ts";
import { flag, type Step } from "./step.ts";
import { builtIn } from "./tools/built-ins.ts";

export const TURN_OVER = "Denied: this turn is over.";

export interface ToolCall {
  turnId: string;
  name: string;
  input: unknown;
  /** The id that the provider gave it. */
  ref?: string;
  /** The host runs it, so it is no built-in tool, whatever its name. */
  host?: boolean;
  readOnly?: boolean;
  /** Why it cannot run: no such tool, or input that does not fit. */
  problem?: string;
}

/** Plan mode lasts to the end of a planning turn, whatever becomes of the plan meanwhile. */
export function isReadOnly(state: State, turn: OpenTurn): boolean {
  return turn.kind === "plan" || inPlanMode(state.plan);
}

/** Why a turn may call no more tools, if it may not. */
export function whyEnded(state: State, turnId: string): string | undefined {
  const turn = openTurn(state, turnId);
  if (!turn) return TURN_OVER;
  if (turn.yielded) return "Denied: this turn ended when you asked or began to wait. Make no more calls.";
  return canSpend(accountOf(state, payerOf(turn))) ? undefined : "Denied: the budget is spent. End your turn.";
}

/**
 * The one gate. A call that is denied, invalid or built in gets its result in the same commit;
 * any other stays open, for the host to run.
 */
export function callTool(step: Step, call: ToolCall): void {
  const { turnId, name, input = null, ref, problem } = call;
  const { state, env } = step;
  const turn = theTurn(step, turnId);
  const cap = limitsOf(state, turn, env.settings).toolCallsPerTurn;
  if (turn.callCount >= cap) {
    const error = `The turn reached the limit of ${cap} tool calls (limits.toolCallsPerTurn). The last was: ${turn.calls.at(-1) ?? name}`;
    failTurn(step, { turnId, error });
    return;
  }

  const tool = call.host ? undefined : builtIn(name, env.settings);
  const callId = step.newId("call");
  const finish = (output: string, fault?: "denied" | "invalid"): void =>
    step.emit("tool.finished", { callId, turnId, ok: !fault, output, fault });
  const called = { callId, turnId, name, input, ref, builtIn: flag(tool), readOnly: flag(!tool && call.readOnly) };

  const denial = whyEnded(state, turnId) ?? (tool || call.readOnly ? undefined : whyNoWrites(state, turn, name));
  step.emit("tool.called", called);
  if (denial) finish(denial, "denied");
  else if (problem !== undefined) finish(problem, "invalid");
  else if (tool && !tool.offered(state, turn)) finish(`Denied: ${tool.onlyWhen}`, "denied");
  else if (tool) {
    try {
      finish(tool.run({ step, state, turn, input }));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      finish(`${error.refusal.message} Nothing was changed.`, "invalid");
    }
  }
}

function whyNoWrites(state: State, turn: OpenTurn, name: string): string | undefined {
  if (!isReadOnly(state, turn)) return undefined;
  const tool = JSON.stringify(oneLine(name, 80));
  return `Denied: plan mode allows only read-only tools, and this call to ${tool} is not one. Nothing was run. Changes wait until the user has approved a plan.`;
}
