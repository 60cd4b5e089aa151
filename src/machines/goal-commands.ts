import type { CommandOf } from "../events/command.ts";
import { exceedsChars, MAX } from "../events/text.ts";
import { liveGoal } from "../projections/queries.ts";
import type { Goal } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { closeQuestions } from "./closing.ts";
import { abortGoalWork, born, checkObjective, completeGoal, endRestating, isHeld, removeGoal } from "./goal-rules.ts";
import { type GoalMove, goalMove } from "./moves.ts";
import { refuse } from "./refusal.ts";
import { termsOf } from "./settings.ts";
import { flag, type Step } from "./step.ts";

export const NO_GOAL = "There is no goal. Set one with /goal <text>.";

export function setGoal(step: Step, { text, raw, pursuit: asked }: CommandOf<"goal.set">): void {
  const { settings } = step.env;
  const pursuit = asked ?? settings.pursuit ?? (settings.hasChecker ? "drive" : "steer");
  if (!text.trim()) refuse("invalid", "A goal needs some text: /goal <text>.");
  checkObjective(text);
  if (pursuit === "drive" && !settings.hasChecker) {
    refuse("no_checker", 'Nothing could end a driven goal: the engine has no checker. Add one, or use "steer".');
  }

  const { restating, goal } = step.state;
  if (restating) endRestating(step, restating, undefined);
  removeGoal(step, goal, "replace");
  closeQuestions(step, ({ owner }) => owner === undefined);

  const [goalId, terms] = [step.newId("goal"), termsOf(settings)];
  if (settings.hasRestater && !raw) step.emit("restate.requested", { goalId, pursuit, terms });
  else step.emit("goal.set", { ...born(goalId, "active", "user"), objective: text, pursuit, origin: "user", terms });
}

export function pauseGoal(step: Step): void {
  const [, move] = userMove(step, "pause");
  step.emit("goal.paused", { ...move, stop: { reason: "user", detail: "Paused by the user." } });
}

export function resumeGoal(step: Step): void {
  if (step.state.restating) refuse("wrong_status", "The goal is still being restated, and is not paused.");
  const [goal, move] = userMove(step, "resume");
  closeQuestions(step, ({ owner }) => owner === goal.id);
  step.emit("goal.resumed", { ...move, renewed: flag(budgetStop(goal)) });
}

export function finishGoal(step: Step): void {
  const [goal, move] = userMove(step, "complete");
  abortGoalWork(step, goal);
  completeGoal(step, goal, move, "The user marked it done.");
}

export function clearGoal(step: Step): void {
  const { restating, goal } = step.state;
  if (restating) endRestating(step, restating, undefined);
  if (!removeGoal(step, goal, "clear") && !restating) refuse("no_goal", NO_GOAL);
}

/** The input event itself keeps the signal. */
export function checkSignal(step: Step, { name }: CommandOf<"signal">): void {
  const goal = liveGoal(step.state) ?? refuse("no_goal", "There is no live goal that could wait for a signal.");
  if (!name || exceedsChars(name, MAX.name)) refuse("invalid", "A signal's name has 1 to 256 characters.");
  if (goal.signals.length > MAX.signals) {
    refuse("too_large", `The goal already holds the limit of ${MAX.signals} unused signals with other names.`);
  }
}

/** A verb that comes while the goal is being restated acts on the goal as it was typed. */
function userMove(step: Step, type: "pause" | "resume" | "complete"): [Goal, GoalMove] {
  const { restating } = step.state;
  if (restating) endRestating(step, restating, restating.text);
  const { goal } = step.state;
  if (!goal || goal.stage === "cleared") refuse("no_goal", NO_GOAL);
  const held = isHeld(step.state);
  return [goal, goalMove(goal, { type, held }, "user") ?? refuse("wrong_status", whyNot(goal, held))];
}

function whyNot({ stage }: Goal, held: boolean): string {
  if (held) return "This goal follows its plan. Use /plan run, /stop or /plan cancel.";
  if (stage === "completed") return "The goal is already achieved. Set another with /goal <text>, or /goal clear.";
  return stage === "paused"
    ? "The goal is already paused. Carry on with /goal resume."
    : "The goal is not paused. Send a message, or hold it with /goal pause.";
}
