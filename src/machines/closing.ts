import type { AbortCause } from "../events/schemas.ts";
import type { Cause, TaskOutcome } from "../events/values.ts";
import { taskAt } from "../projections/board.ts";
import type { OpenTurn, Plan, Question } from "../projections/state.ts";
import { taskMove } from "./moves.ts";
import { flag, type Step } from "./step.ts";

export const OUTCOME_UNKNOWN =
  "outcome unknown: the turn ended before this call's result was recorded. It may or may not have taken effect.";

/** Gives each open call a result, so that no history holds a call without one. */
export function closeCalls(step: Step, turn: OpenTurn): void {
  for (const { id } of turn.open) {
    step.emit("tool.finished", { callId: id, turnId: turn.id, ok: false, output: OUTCOME_UNKNOWN, fault: "unknown" });
  }
}

/** Ends a turn from outside. An outcome that it had already reported still settles its task. */
export function abortTurn(step: Step, turn: OpenTurn, cause: AbortCause, retry = false): void {
  const { plan } = step.state;
  closeCalls(step, turn);
  step.emit("turn.aborted", { turnId: turn.id, cause, retry: flag(retry) });
  if (!plan || turn.order === undefined) return;
  if (turn.outcome) reportTask(step, plan, turn.order, turn.outcome, "agent");
  else blockOnQuestion(step, plan, turn.order);
}

export function abortTurns(step: Step, cause: AbortCause, which: (turn: OpenTurn) => boolean): void {
  for (const turn of step.state.turns.filter(which)) abortTurn(step, turn, cause);
}

/** Aborts the check under way; with `subjectId`, only one of that goal or plan. */
export function abortCheck(step: Step, cause: AbortCause, subjectId?: string): void {
  const { check } = step.state;
  if (check && (subjectId ?? check.subjectId) === check.subjectId)
    step.emit("check.aborted", { checkId: check.id, cause });
}

export function abortRestate(step: Step, cause: AbortCause): void {
  const restateId = step.state.restating?.running;
  if (restateId) step.emit("restate.aborted", { restateId, cause });
}

export function closeQuestions(step: Step, which: (question: Question) => boolean): void {
  for (const { id } of step.state.questions.filter(which)) step.emit("question.closed", { questionId: id });
}

export function reportTask(step: Step, plan: Plan, order: number, outcome: TaskOutcome, by: Cause, reply = ""): void {
  const { status } = outcome;
  const move = taskMove(taskAt(plan.board, order), { type: "report", status }, by);
  if (!move) return;
  const said = outcome.note || reply;
  if (status === "done") step.emit("task.completed", Object.assign(move, { result: said }));
  else {
    const result = by === "agent" && said ? said : undefined;
    step.emit(`task.${status}`, { ...move, error: said || `The agent reported it ${status}.`, result });
  }
  if (status !== "blocked") closeQuestions(step, (question) => question.order === order);
}

/** Blocks a task whose question is still open. */
export function blockOnQuestion(step: Step, plan: Plan, order: number): void {
  const question = step.state.questions.find((each) => each.order === order);
  if (question) reportTask(step, plan, order, { status: "blocked", note: question.text }, "engine");
}

/** Puts the tasks that were under way back to do. Their turns must have ended. */
export function requeueTasks(step: Step, by: Cause): void {
  const board = step.state.plan?.board;
  for (const task of board?.doing.map((order) => taskAt(board, order)) ?? []) {
    const move = taskMove(task, { type: "requeue" }, by);
    if (move) step.emit("task.requeued", move);
  }
}
