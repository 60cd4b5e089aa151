import type { CommandOf } from "../events/command.ts";
import { clip, MAX } from "../events/text.ts";
import type { PlanStatus } from "../events/values.ts";
import { allTasks } from "../projections/board.ts";
import { hasProposal, inPlanMode, isOpen, liveGoal, planGoal } from "../projections/queries.ts";
import type { Plan } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { abortCheck, abortTurns, closeQuestions } from "./closing.ts";
import { born, removeGoal } from "./goal-rules.ts";
import { goalMove, type PlanMove, planMove, taskMove } from "./moves.ts";
import { aboutProposal, haltAfterPlan, revisePlan } from "./plan-rules.ts";
import { refuse } from "./refusal.ts";
import { termsOf } from "./settings.ts";
import { flag, type Step } from "./step.ts";

export const NO_PLAN = "There is no plan. Start one with /plan <request>.";

/** Where a plan stands, and what the user can do about it. */
export const PLAN_ADVICE: Record<PlanStatus, string> = {
  draft: "The plan is a draft, with no proposal to approve. Say what you want, or leave with /plan off.",
  proposed: "A plan is proposed. Approve it with /plan approve, or say what to change.",
  awaiting_approval: "The plan is waiting for approval. Approve it with /plan approve, or say what to change.",
  running: "The plan is running. Hold it with /stop, or end it with /plan cancel.",
  checking: "The plan is being checked. Hold it with /stop, or end it with /plan cancel.",
  blocked: "The plan is blocked. Retry with /plan run, or end it with /plan cancel.",
  failed: "The plan failed. Retry with /plan run, or start another with /plan <request>.",
  completed: "The plan is completed. Start another with /plan <request>.",
  cancelled: "The plan is cancelled. Start another with /plan <request>.",
};

function thePlan({ state }: Step): Plan {
  return state.plan ?? refuse("no_plan", NO_PLAN);
}

function wrongStatus(plan: Plan): never {
  refuse("wrong_status", PLAN_ADVICE[plan.status]);
}

function stale(plan: Plan): never {
  refuse(
    "stale",
    `The plan has changed since you saw it: look at version ${plan.version}. ${PLAN_ADVICE[plan.status]}`,
  );
}

export function openPlan(step: Step, by: "user" | "engine"): void {
  step.emit("plan.opened", { planId: step.newId("plan"), from: null, to: "draft", trigger: "open", by });
}

export function startPlan(step: Step, { request }: CommandOf<"plan.start">): void {
  const { plan } = step.state;
  if (plan && isOpen(plan) && !inPlanMode(plan)) wrongStatus(plan);
  if (plan && inPlanMode(plan) && !request?.trim()) {
    refuse("wrong_status", "Plan mode is already on. Say what you want, or leave with /plan off.");
  }
  const move = plan && planMove(plan, { type: "cancel" }, "user");
  if (move) {
    abandon(step, move);
    step.emit("plan.cancelled", move);
  }
  closeQuestions(step, ({ owner }) => owner === undefined);
  openPlan(step, "user");
  if (request?.trim()) queuePlanning(step);
}

/** Gives the input a planning turn. The first such input opens a draft goal, unless the user has their own. */
export function queuePlanning(step: Step): void {
  const { plan, input, restating } = step.state;
  const goal = liveGoal(step.state);
  abortCheck(step, "superseded");
  step.emit("message.queued", { planning: true });
  if (!plan || plan.request || !input || restating || goal?.origin === "user") return;
  removeGoal(step, goal, "replace");
  step.emit("goal.set", {
    ...born(step.newId("goal"), "planning", "user"),
    objective: clip(input.text, MAX.objective),
    pursuit: "steer",
    origin: "plan",
    planId: plan.id,
    terms: termsOf(step.env.settings),
  });
}

export function approvePlan(step: Step, plan: Plan, current: boolean, approver?: string): void {
  const move = planMove(plan, { type: "approve", current }, "user") ?? stale(plan);
  const terms = termsOf(step.env.settings);
  closeQuestions(step, ({ owner }) => owner === plan.id);
  step.emit("approval.decided", { ...aboutProposal(move, plan.version), decision: "approved", approver, terms });

  const goal = planGoal(step.state);
  const activate = goal && goalMove(goal, { type: "activate" }, "user");
  if (!goal || !activate) return;
  if (goal.objective !== plan.goal) step.emit("goal.reworded", { goalId: goal.id, objective: plan.goal });
  step.emit("goal.activated", activate);
}

export function decidePlan(step: Step, command: CommandOf<"plan.decide">): void {
  const { proposalId, version, decision, feedback, approver } = command;
  const plan = thePlan(step);
  if (proposalId !== plan.id) refuse("stale", `That decision is about another plan. ${PLAN_ADVICE[plan.status]}`);
  if (!hasProposal(plan)) wrongStatus(plan);
  if (version !== plan.version) stale(plan);

  if (decision === "approved") approvePlan(step, plan, true, approver);
  else if (decision === "rejected") {
    const move = planMove(plan, { type: "cancel" }, "user") as PlanMove;
    abandon(step, move);
    step.emit("approval.decided", { ...aboutProposal(move, version), decision, approver });
    haltAfterPlan(step, "The plan was rejected.");
  } else {
    revisePlan(step, plan, approver);
    if (feedback?.trim()) queuePlanning(step);
  }
}

export function runPlan(step: Step, seen: number): void {
  const plan = thePlan(step);
  const current = seen >= plan.currentSeq;
  if (hasProposal(plan)) approvePlan(step, plan, current);
  else if (plan.status === "blocked" || plan.status === "failed") retryPlan(step, plan, current);
  else wrongStatus(plan);
}

function retryPlan(step: Step, plan: Plan, current: boolean): void {
  const move = planMove(plan, { type: "retry", current }, "user") ?? stale(plan);
  const goal = planGoal(step.state);
  closeQuestions(step, ({ owner }) => owner === plan.id);
  step.emit("plan.resumed", { ...move, renewed: flag(budgetStop(plan)) });
  for (const task of allTasks(plan.board)) {
    const retry = taskMove(task, { type: "retry" }, "user");
    if (retry) step.emit("task.requeued", retry);
  }
  const release = goal?.stop?.reason === "plan_stopped" && goalMove(goal, { type: "release" }, "user");
  if (release) step.emit("goal.resumed", release);
}

export function cancelPlan(step: Step): void {
  const plan = thePlan(step);
  const move = planMove(plan, { type: "cancel" }, "user") ?? wrongStatus(plan);
  abandon(step, move);
  step.emit("plan.cancelled", move);
  if (isOpen(plan)) haltAfterPlan(step, "The plan was cancelled.");
}

/** A planning turn under way may finish, still read-only. The draft goal becomes the user's own. */
export function leavePlanMode(step: Step): void {
  const plan = thePlan(step);
  if (!inPlanMode(plan)) refuse("wrong_status", `Plan mode is not on. ${PLAN_ADVICE[plan.status]}`);
  cancelTasks(step, plan.id);
  step.emit("plan.cancelled", planMove(plan, { type: "cancel" }, "user") as PlanMove);
  const goal = planGoal(step.state);
  const activate = goal && goalMove(goal, { type: "activate" }, "user");
  if (activate) step.emit("goal.activated", activate);
  else haltAfterPlan(step, "Plan mode was left without approving a plan.");
}

/** Ends all that hangs on a plan that is about to be cancelled. */
function abandon(step: Step, { planId }: PlanMove): void {
  abortTurns(step, "superseded", (turn) => turn.planId === planId);
  abortCheck(step, "superseded", planId);
  if (step.state.inbox.some(({ planning }) => planning)) step.emit("message.dropped", { scope: "planning" });
  cancelTasks(step, planId);
  removeGoal(step, planGoal(step.state), "clear");
}

function cancelTasks(step: Step, planId: string): void {
  closeQuestions(step, ({ owner }) => owner === planId);
  for (const task of allTasks(thePlan(step).board)) {
    const move = taskMove(task, { type: "cancel" }, "user");
    if (move) step.emit("task.cancelled", move);
  }
}
