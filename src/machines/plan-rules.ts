import { clip, oneLine } from "../events/text.ts";
import type { Cause, Stop, TaskRecord, Verdict } from "../events/values.ts";
import { allTasks, firstReady } from "../projections/board.ts";
import { liveGoal, planGoal } from "../projections/queries.ts";
import type { Plan, State } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { closeQuestions, requeueTasks } from "./closing.ts";
import { completeGoal, haltGoal } from "./goal-rules.ts";
import { goalMove, type PlanMove, planMove } from "./moves.ts";
import type { Step } from "./step.ts";

/** The fields of an event about a proposal. */
export function aboutProposal(move: PlanMove, version: number) {
  return { ...move, proposalId: move.planId, version, state: move.to };
}

/** Sends a pending proposal back to draft. */
export function revisePlan(step: Step, plan: Plan, approver?: string): void {
  const move = planMove(plan, { type: "revise" }, "user");
  if (move)
    step.emit("approval.decided", { ...aboutProposal(move, plan.version), decision: "changes_requested", approver });
}

/** Blocks a plan that is running or checking. Its turns must have ended. */
export function blockPlan(step: Step, plan: Plan, type: "stop" | "fault", stop: Stop, by: Cause): void {
  const move = planMove(plan, { type }, by);
  if (!move) return;
  requeueTasks(step, by);
  step.emit("plan.blocked", { ...move, stop });
}

/** A goal that would carry on by itself must not do so over a plan that came to nothing. */
export function haltAfterPlan(step: Step, detail: string): void {
  const goal = liveGoal(step.state);
  const concerned = goal && (goal === planGoal(step.state) || goal.pursuit === "drive" || goal.cue);
  if (concerned) haltGoal(step, goal, { reason: "plan_stopped", detail });
}

/** Makes the moves that follow from the plan's turns and tasks as they now stand. */
export function settlePlan(step: Step): void {
  const { plan, turns } = step.state;
  if (!plan) return;
  const attended = turns.some(({ planId }) => planId === plan.id);
  if (plan.status === "running") settleRun(step, plan, attended);
  else if (!attended) settleProposal(step, plan);
}

function settleProposal(step: Step, plan: Plan): void {
  const move = plan.status === "proposed" && planMove(plan, { type: "request" }, "engine");
  if (move) step.emit("approval.requested", aboutProposal(move, plan.version));
  // A message that came before the proposal asks for changes to it.
  if (step.state.inbox.some(({ planning }) => planning)) revisePlan(step, step.state.plan ?? plan);
}

function settleRun(step: Step, plan: Plan, attended: boolean): void {
  if (attended) return;
  const { board } = plan;
  const spent = budgetStop(plan);
  const facts = {
    idle: board.doing.length === 0 || spent !== undefined,
    anyFailed: board.counts.failed > 0,
    allDone: board.counts.done === board.size,
    stuck: board.counts.blocked > 0 && board.doing.length === 0 && !firstReady(board),
  };
  const move = planMove(plan, { type: "settle", ...facts }, "engine");
  if (move?.to === "checking") {
    step.emit("plan.checking", move);
    if (!plan.terms?.checked) judgePlan(step, { outcome: "met", reason: "Every task is done." }, "engine");
  } else if (move?.to === "failed") failPlan(step, move, taskStop(plan, "failed"));
  else if (move) step.emit("plan.blocked", { ...move, stop: questionStop(step.state) ?? taskStop(plan, "blocked") });
  else if (spent) blockPlan(step, plan, "stop", spent, "engine");
}

function taskStop({ board }: Plan, status: "failed" | "blocked"): Stop {
  const { order, title, error = "" } = allTasks(board).find((task) => task.status === status) as TaskRecord;
  const how = status === "failed" ? "failed" : "is blocked";
  return { reason: "task", detail: `Task ${order + 1} (${oneLine(title)}) ${how}: ${clip(error, 4000)}` };
}

function questionStop({ questions }: State): Stop | undefined {
  const question = questions.find(({ order }) => order !== undefined);
  return question && { reason: "needs_user", detail: question.text };
}

function failPlan(step: Step, move: PlanMove, stop: Stop): void {
  requeueTasks(step, "engine");
  closeQuestions(step, ({ owner }) => owner === move.planId);
  step.emit("plan.failed", { ...move, stop });
  haltAfterPlan(step, `The plan failed. ${stop.detail}`);
}

export function judgePlan(step: Step, { outcome, reason }: Verdict, by: Cause): void {
  const plan = step.state.plan as Plan;
  const repairsLeft = plan.repairs < (plan.terms?.limits.planRepairs ?? 0);
  const move = planMove(plan, { type: "verdict", outcome, repairsLeft }, by);
  switch (move?.to) {
    case "completed": {
      closeQuestions(step, ({ owner }) => owner === plan.id);
      step.emit("plan.completed", { ...move, reason });
      const goal = planGoal(step.state);
      const finish = goal && goalMove(goal, { type: "finish" }, by);
      if (goal && finish) completeGoal(step, goal, finish, reason);
      break;
    }
    case "running":
      step.emit("plan.repairing", { ...move, task: repairTask(plan, reason) });
      break;
    case "blocked":
      step.emit("plan.blocked", { ...move, stop: { reason: "needs_user", detail: reason } });
      break;
    case "failed":
      failPlan(step, move, { reason: outcome === "unmet" ? "check_unmet" : "impossible", detail: reason });
  }
}

function repairTask({ board }: Plan, reason: string): TaskRecord {
  const taken = new Set(allTasks(board).map(({ id }) => id));
  let number = 1;
  while (taken.has(`repair-${number}`)) number++;
  const title = "Repair what the check found";
  return { id: `repair-${number}`, title, description: reason, status: "todo", order: board.size, dependsOn: [] };
}
