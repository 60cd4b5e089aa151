import { inPlanMode, isOpen } from "../projections/queries.ts";
import type { Goal } from "../projections/state.ts";
import { budgetStop } from "./allowance.ts";
import { taskMove } from "./moves.ts";
import { next, type Work } from "./next.ts";
import { goalPrompt, taskPrompt } from "./prompts.ts";
import type { Step } from "./step.ts";

/** Records the start of all the work that is owed. The runner does it once the commit has landed. */
export function advance(step: Step): void {
  for (let work = next(step.settled, step.env.now); work; work = next(step.settled, step.env.now)) start(step, work);
}

function start(step: Step, work: Work): void {
  switch (work.kind) {
    case "restate":
      step.emit("restate.started", { restateId: step.newId("restate") });
      break;
    case "check":
      step.emit("check.started", { checkId: step.newId("check"), subject: work.subject, subjectId: work.subjectId });
      break;
    case "message":
      startMessageTurn(step);
      break;
    case "goal":
      startGoalTurn(step, work.goal, work.wokenBy);
      break;
    case "task": {
      const { plan, task } = work;
      const move = taskMove(task, { type: "start" }, "engine");
      if (move) step.emit("task.started", move);
      step.emit("turn.started", {
        turnId: step.newId("turn"),
        kind: "task",
        prompt: taskPrompt(plan, task),
        planId: plan.id,
        taskId: task.id,
        order: task.order,
      });
    }
  }
}

function startMessageTurn(step: Step): void {
  const { plan, goal, inbox } = step.state;
  const turnId = step.newId("turn");
  if (inPlanMode(plan)) step.emit("turn.started", { turnId, kind: "plan", planId: plan?.id });
  else if (inbox[0]?.planning) step.emit("turn.started", { turnId, kind: "plan" });
  else if (goal?.stage !== "active" || isOpen(plan) || budgetStop(goal))
    step.emit("turn.started", { turnId, kind: "chat" });
  else {
    if (goal.waiting) step.emit("goal.woken", { goalId: goal.id, cause: "message" });
    step.emit("turn.started", { turnId, kind: "goal", goalId: goal.id });
  }
}

function startGoalTurn(step: Step, { id: goalId }: Goal, wokenBy: "time" | "signal" | undefined): void {
  if (wokenBy) step.emit("goal.woken", { goalId, cause: wokenBy });
  const goal = step.state.goal as Goal;
  const turnId = step.newId("turn");
  if (goal.cue?.kind === "start") step.emit("turn.started", { turnId, kind: "goal", opening: true, goalId });
  else step.emit("turn.started", { turnId, kind: "goal", prompt: goalPrompt(goal), goalId });
}
