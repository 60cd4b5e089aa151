import type { FieldsOf } from "../events/schemas.ts";
import type { Stop } from "../events/values.ts";
import { hasQuestion, isBusy, isOpen } from "../projections/queries.ts";
import type { State } from "../projections/state.ts";
import { abortCheck, abortTurns } from "./closing.ts";
import { endRestating, haltGoal, isHeld } from "./goal-rules.ts";
import { next } from "./next.ts";
import { blockPlan } from "./plan-rules.ts";
import { refuse } from "./refusal.ts";
import type { Step } from "./step.ts";

export function stopThread(step: Step): void {
  const { state } = step;
  if (!isBusy(state) && !next(state, step.env.now) && !wouldWake(state)) refuse("idle", "Nothing is running.");
  const stop: Stop = { reason: "user", detail: "Stopped by the user." };
  if (state.restating) endRestating(step, state.restating, state.restating.text);
  closeWork(step, "stop", stop);
  if (state.plan && waitsOnTask(state)) step.emit("plan.held", { planId: state.plan.id, stop });
  if (!isHeld(step.state)) haltGoal(step, step.state.goal, stop, "user");
}

/** Whether an answer, a signal or the time would start work again without a further word from the user. */
function wouldWake(state: State): boolean {
  const { goal, plan, restating } = state;
  const driven = goal?.stage === "active" && goal.pursuit === "drive" && !isOpen(plan);
  return driven || restating !== undefined || waitsOnTask(state);
}

function waitsOnTask(state: State): boolean {
  return state.plan?.stop?.reason === "needs_user" && hasQuestion(state, state.plan.id);
}

function closeWork(step: Step, cause: "stop" | "branched", stop: Stop): void {
  abortTurns(step, cause, () => true);
  abortCheck(step, cause);
  const { inbox, plan } = step.state;
  if (inbox.length > 0) step.emit("message.dropped", { scope: "all" });
  if (plan) blockPlan(step, plan, "stop", stop, "user");
}

export function rewindThread(step: Step, to: number): void {
  const { state, env } = step;
  if (isBusy(state)) refuse("busy", "Work is under way. Wait for it, or use /stop, and then rewind.");
  if (!env.target) refuse("invalid", `There is no seq ${to} to rewind to: the thread ends at ${state.seq - 1}.`);
  const { topVersion, nextTodo } = state.ledger;
  step.moveTo(env.target);
  step.emit("thread.rewound", { target: env.target.seq, topVersion, nextTodo });
  beginBranch(step, "The thread was rewound to this point.");
}

export function forkThread(step: Step, { source, topVersion, nextTodo }: FieldsOf<"thread.forked">): void {
  step.emit("thread.forked", { source, topVersion, nextTodo });
  beginBranch(step, "The thread was forked at this point.");
}

/** Nothing starts by itself on a new branch: the world may have moved on since this point. */
function beginBranch(step: Step, detail: string): void {
  const stop: Stop = { reason: "branched", detail };
  const { restating, goal } = step.state;
  if (restating) endRestating(step, restating, undefined);
  closeWork(step, "branched", stop);
  if (goal?.pursuit === "drive") haltGoal(step, goal, stop, "user");
}

export function compactHistory(step: Step, summary: string, through: number, head: number, turnId?: string): void {
  const earlier = step.state.compaction?.through ?? 0;
  if (!summary.trim()) refuse("invalid", "A compaction needs a summary.");
  if (!(Number.isInteger(through) && through <= head))
    refuse("invalid", `A summary cannot cover seq ${through}: the thread ends at ${head}.`);
  if (through < earlier) refuse("stale", `The history is already compacted through seq ${earlier}.`);
  step.emit("history.compacted", { summary, through, turnId });
}
