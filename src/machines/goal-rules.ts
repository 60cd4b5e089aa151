import { exceedsChars, MAX } from "../events/text.ts";
import type { Cause, Stop, Verdict } from "../events/values.ts";
import { allTasks } from "../projections/board.ts";
import { fingerprint } from "../projections/goal.ts";
import { isOpen, isUnfinished, liveGoal, planGoal } from "../projections/queries.ts";
import type { Goal, Restating, State } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { abortCheck, abortRestate, abortTurns, closeQuestions } from "./closing.ts";
import { type GoalMove, goalMove } from "./moves.ts";
import { owesCheck } from "./next.ts";
import { refuse } from "./refusal.ts";
import { flag, type Step } from "./step.ts";

/** Whether the live goal belongs to an open plan, which then decides its fate. */
export function isHeld(state: State): boolean {
  return isOpen(state.plan) && planGoal(state) !== undefined;
}

/** Titles of the to-dos and plan tasks that stand between a goal and its end. */
export function openItems({ todos, plan }: State, goal: Goal): string[] {
  const tasks = plan && (isOpen(plan) || goal.planId === plan.id) ? allTasks(plan.board) : [];
  return [...todos, ...tasks].filter(isUnfinished).map(({ title }) => title);
}

export function checkObjective(text: string): void {
  if (exceedsChars(text, MAX.objective)) {
    refuse("too_large", "The objective is longer than the limit of 100,000 characters.");
  }
}

export function born(goalId: string, to: "planning" | "active", by: Cause) {
  return { goalId, from: null, to, trigger: "set", by };
}

/** Pauses an active goal for a reason of the engine's. */
export function haltGoal(step: Step, goal: Goal | undefined, stop: Stop, by: Cause = "engine"): void {
  const move = goal && goalMove(goal, { type: "halt" }, by);
  if (move) step.emit("goal.paused", { ...move, stop });
}

export function completeGoal(step: Step, goal: Goal, move: GoalMove, reason: string): void {
  closeQuestions(step, ({ owner }) => owner === goal.id);
  step.emit("goal.completed", { ...move, reason, open: openItems(step.state, goal) });
}

export function abortGoalWork(step: Step, goal: Goal): void {
  abortTurns(step, "superseded", ({ goalId }) => goalId === goal.id);
  abortCheck(step, "superseded", goal.id);
}

/** False when there was nothing to remove. */
export function removeGoal(step: Step, goal: Goal | undefined, type: "clear" | "replace"): boolean {
  const move = goal && goalMove(goal, { type }, "user");
  if (!goal || !move) return false;
  abortGoalWork(step, goal);
  closeQuestions(step, ({ owner }) => owner === goal.id);
  step.emit("goal.cleared", move);
  return true;
}

/** Ends the restating of a goal: it is recorded with `objective`, or dropped when there is none. */
export function endRestating(step: Step, restating: Restating, objective: string | undefined): void {
  const { id, pursuit, terms } = restating;
  abortRestate(step, "superseded");
  closeQuestions(step, ({ owner }) => owner === id);
  if (objective === undefined) step.emit("restate.dropped", { goalId: id });
  else step.emit("goal.set", { ...born(id, "active", "user"), objective, pursuit, origin: "user", terms });
}

export function judgeGoal(step: Step, goal: Goal, checkId: string, verdict: Verdict): void {
  const { outcome, reason, progress } = verdict;
  const repeats = goal.fingerprints.includes(fingerprint(goal, reason) ?? Number.NaN);
  const stalled = outcome === "unmet" && goal.pursuit === "drive" && (progress === false || repeats);
  step.emit("check.ended", { checkId, verdict, stalled: flag(stalled) });

  const move = goalMove(goal, { type: "verdict", outcome }, "checker");
  if (move?.to === "completed") completeGoal(step, goal, move, reason);
  else if (move) step.emit("goal.paused", { ...move, stop: { reason: "impossible", detail: reason } });
  else if (outcome === "needs_user" && goal.stage === "active") {
    step.emit("goal.waiting", { goalId: goal.id, waiting: { user: true } });
  } else if (stalled && goal.stalls + 1 >= goal.terms.limits.stalledTurns) {
    const detail = `No progress in ${goal.stalls + 1} turns in a row (limits.stalledTurns). Last check: ${reason}`;
    haltGoal(step, goal, { reason: "no_progress", detail });
  }
}

/** Pauses a goal whose allowance is spent, once its last turn has had its verdict. */
export function settleGoal(step: Step): void {
  const { state } = step;
  const goal = liveGoal(state);
  if (goal?.stage !== "active" || owesCheck(goal) || state.check?.subjectId === goal.id) return;
  if (state.turns.some(({ goalId }) => goalId === goal.id)) return;
  const stop = budgetStop(goal);
  if (stop) haltGoal(step, goal, stop);
}
