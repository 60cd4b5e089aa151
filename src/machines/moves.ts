import type { Cause, TaskRecord } from "../events/values.ts";
import type { Goal, Plan } from "../projections/state.ts";
import { type GoalTrigger, stepGoal } from "./goal-machine.ts";
import { type PlanTrigger, stepPlan } from "./plan-machine.ts";
import { stepTask, type TaskTrigger } from "./task-machine.ts";

// Each gives the fields that record a transition, or undefined when its machine has none.
// No event that moves a status is made any other way.

export function planMove(plan: Plan, trigger: PlanTrigger, by: Cause) {
  const to = stepPlan(plan.status, trigger);
  return to && { planId: plan.id, from: plan.status, to, trigger: trigger.type, by };
}

export function taskMove(task: TaskRecord, trigger: TaskTrigger, by: Cause) {
  const to = stepTask(task.status, trigger);
  return to && { taskId: task.id, order: task.order, from: task.status, to, trigger: trigger.type, by };
}

export function goalMove(goal: Goal, trigger: GoalTrigger, by: Cause) {
  const to = stepGoal(goal.stage, trigger);
  return to && { goalId: goal.id, from: goal.stage, to, trigger: trigger.type, by };
}

export type PlanMove = NonNullable<ReturnType<typeof planMove>>;
export type GoalMove = NonNullable<ReturnType<typeof goalMove>>;
