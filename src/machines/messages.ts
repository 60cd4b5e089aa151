import type { CommandOf } from "../events/command.ts";
import { taskAt } from "../projections/board.ts";
import { hasProposal, inPlanMode } from "../projections/queries.ts";
import type { Plan, Question } from "../projections/state.ts";
import { abortCheck } from "./closing.ts";
import { planMove, taskMove } from "./moves.ts";
import { approvePlan, queuePlanning } from "./plan-commands.ts";
import { revisePlan } from "./plan-rules.ts";
import { refuse } from "./refusal.ts";
import type { Step } from "./step.ts";

const YES = /^(?:yes|y|approve)$/i;

/** A message's meaning is fixed on arrival: an answer, else a decision on the awaited plan, else plain. */
export function receiveMessage(step: Step, { text }: CommandOf<"message">, seen: number): void {
  const { plan, questions, input } = step.state;
  if (!text.trim() && !input?.extras.attachments?.length) refuse("invalid", "The message is empty.");
  const [question] = questions;
  if (question) answer(step, question);
  else if (plan && hasProposal(plan) && YES.test(text.trim()) && seen >= (plan.proposedSeq ?? 0)) {
    approvePlan(step, plan, seen >= plan.currentSeq);
  } else queue(step);
}

export function receiveAnswer(step: Step, { questionId, text }: CommandOf<"answer">): void {
  const question = step.state.questions.find(({ id }) => id === questionId);
  if (!question) refuse("no_question", "That question is not open. Send a message instead.");
  if (!text.trim()) refuse("invalid", "The answer is empty.");
  answer(step, question);
}

function answer(step: Step, { id, owner, order }: Question): void {
  const { plan, goal, restating } = step.state;
  step.emit("question.answered", { questionId: id });
  if (plan && order !== undefined) unblock(step, plan, order);
  else if (owner === undefined) queue(step);
  else if (owner !== restating?.id && !(owner === goal?.id && goal.stage === "paused")) queue(step);
}

function queue(step: Step): void {
  const { plan } = step.state;
  if (plan && inPlanMode(plan)) {
    revisePlan(step, plan);
    queuePlanning(step);
  } else {
    abortCheck(step, "superseded");
    step.emit("message.queued", {});
  }
}

/** The answer lifts only a block that the question caused, never the user's own stop. */
function unblock(step: Step, plan: Plan, order: number): void {
  const task = taskMove(taskAt(plan.board, order), { type: "answer" }, "user");
  if (task) step.emit("task.requeued", task);
  const move = plan.stop?.reason === "needs_user" && planMove(plan, { type: "retry", current: true }, "user");
  if (move) step.emit("plan.resumed", move);
}
