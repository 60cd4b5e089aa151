import type { FieldsOf } from "../events/schemas.ts";
import { exceedsChars, MAX } from "../events/text.ts";
import type { Stop } from "../events/values.ts";
import { openTurn, subjectOf } from "../projections/queries.ts";
import type { CheckFault, OpenCheck, OpenTurn, Plan } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { abortCheck, abortRestate, abortTurn, blockOnQuestion, closeCalls, reportTask } from "./closing.ts";
import { endRestating, haltGoal, judgeGoal } from "./goal-rules.ts";
import { blockPlan, judgePlan } from "./plan-rules.ts";
import { refuse } from "./refusal.ts";
import type { Step } from "./step.ts";

const MAX_BREAKS = 3;
const MAX_QUESTIONS = 3;

function superseded(workId: string): never {
  refuse("superseded", `${workId} is over, so its result changes nothing.`);
}

export function theTurn({ state }: Step, turnId: string): OpenTurn {
  return openTurn(state, turnId) ?? superseded(turnId);
}

function theCheck({ state }: Step, checkId: string): OpenCheck {
  return state.check && state.check.id === checkId ? state.check : superseded(checkId);
}

export function endTurn(step: Step, { turnId, text, task }: FieldsOf<"turn.ended">): void {
  const turn = theTurn(step, turnId);
  const { plan } = step.state;
  const { order } = turn;
  closeCalls(step, turn);
  step.emit("turn.ended", { turnId, text, task: order === undefined ? undefined : task });
  if (!plan || order === undefined) return;

  const outcome = task ?? turn.outcome;
  if (outcome) reportTask(step, plan, order, outcome, "agent", text);
  else if (turn.yielded) blockOnQuestion(step, plan, order);
  else if (turn.reminded && !budgetStop(step.state.plan as Plan)) {
    const note = "The agent gave the task no outcome, even when reminded.";
    reportTask(step, plan, order, { status: "blocked", note }, "engine");
  }
}

export function failTurn(step: Step, { turnId, error, text }: FieldsOf<"turn.failed">): void {
  const turn = theTurn(step, turnId);
  const { plan, goal } = step.state;
  closeCalls(step, turn);
  step.emit("turn.failed", { turnId, error, text: text || undefined });
  if (plan && turn.order !== undefined) {
    if (turn.outcome) reportTask(step, plan, turn.order, turn.outcome, "agent", text);
    else reportTask(step, plan, turn.order, { status: "failed", note: error }, "engine");
  } else if (goal && goal.id === turn.goalId) haltGoal(step, goal, { reason: "turn_error", detail: error });
}

export function endCheck(step: Step, { checkId, verdict }: Omit<FieldsOf<"check.ended">, "stalled">): void {
  const { subject } = theCheck(step, checkId);
  const { goal } = step.state;
  if (subject === "goal" && goal) judgeGoal(step, goal, checkId, verdict);
  else {
    step.emit("check.ended", { checkId, verdict });
    judgePlan(step, verdict, "checker");
  }
}

/** The first fault leaves the check owed, so it is asked once more. */
export function failCheck(step: Step, { checkId, fault, detail }: FieldsOf<"check.failed">, last = false): void {
  const { subject } = theCheck(step, checkId);
  const { plan, goal } = step.state;
  const second = subjectOf(step.state)?.checkFault !== undefined;
  step.emit("check.failed", { checkId, fault, detail });
  if (!second && !last) return;
  const stop = faultStop({ fault, detail });
  if (subject === "plan" && plan) blockPlan(step, plan, "fault", stop, "engine");
  else haltGoal(step, goal, stop);
}

function faultStop({ fault, detail }: CheckFault): Stop {
  return fault === "error"
    ? { reason: "check_error", detail: `The check failed: ${detail}` }
    : { reason: "check_unreadable", detail: `The check gave no verdict. It said: ${detail || "(nothing)"}` };
}

/** Anything but a usable objective, or a question within the three, lets the text stand as typed. */
export function endRestate(step: Step, { restateId, answer }: FieldsOf<"restate.ended">): void {
  const { restating } = step.state;
  if (!restating?.running || restating.running !== restateId) superseded(restateId);
  step.emit("restate.ended", { restateId, answer });
  const mayAsk = restating.answers.length < MAX_QUESTIONS && !budgetStop(restating);
  if ("question" in answer && answer.question.trim() && mayAsk) {
    const { question: text, options = [] } = answer;
    step.emit("question.asked", { questionId: step.newId("question"), text, options, owner: restating.id });
    return;
  }
  const objective = "objective" in answer ? answer.objective.trim() : "";
  endRestating(step, restating, objective && !exceedsChars(objective, MAX.objective) ? objective : restating.text);
}

/** Closes the work that the log shows under way, which no engine is doing any more. */
export function interrupt(step: Step, cause: "crash" | "close"): void {
  step.emit("thread.interrupted", { cause });
  const { turns, check, restating, plan, breaks } = step.state;
  if (breaks >= MAX_BREAKS) {
    const error = `The process running it died ${MAX_BREAKS} times in a row.`;
    for (const { id } of turns) failTurn(step, { turnId: id, error });
    if (check) failCheck(step, { checkId: check.id, fault: "error", detail: error }, true);
    if (restating?.running) endRestate(step, { restateId: restating.running, answer: { error } });
    return;
  }
  for (const turn of turns) {
    const proposed = turn.kind === "plan" && turn.planId !== undefined && plan?.status !== "draft";
    const served = turn.yielded || turn.outcome || proposed;
    abortTurn(step, turn, cause, !served);
  }
  abortCheck(step, cause);
  abortRestate(step, cause);
}
