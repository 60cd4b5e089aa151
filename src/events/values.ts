import * as v from "valibot";

export const PLAN_STATUSES = [
  "draft",
  "proposed",
  "awaiting_approval",
  "running",
  "checking",
  "blocked",
  "completed",
  "failed",
  "cancelled",
] as const;
export type PlanStatus = (typeof PLAN_STATUSES)[number];

export const TASK_STATUSES = ["todo", "doing", "blocked", "done", "failed", "cancelled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** The goal machine's states. A goal's `status` and `phase` both follow from its stage. */
export const GOAL_STAGES = ["planning", "active", "paused", "completed", "cleared"] as const;
export type GoalStage = (typeof GOAL_STAGES)[number];

export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
export const strings = v.pipe(v.array(v.string()), v.readonly());
const positive = v.pipe(v.number(), v.finite(), v.gtValue(0));
const atLeastOne = v.pipe(count, v.minValue(1));

export const pursuit = v.picklist(["drive", "steer"]);
/** `drive`: turns follow one another until a check is met. `steer`: each user message is one turn. */
export type Pursuit = v.InferOutput<typeof pursuit>;

export const cause = v.picklist(["user", "agent", "checker", "engine"]);
/** Who caused a transition. */
export type Cause = v.InferOutput<typeof cause>;

export const turnKind = v.picklist(["chat", "plan", "task", "goal"]);
export type TurnKind = v.InferOutput<typeof turnKind>;

export const stop = v.object({
  reason: v.picklist([
    "user",
    "turn_error",
    "check_error",
    "check_unreadable",
    "check_unmet",
    "needs_user",
    "impossible",
    "budget",
    "no_progress",
    "task",
    "plan_stopped",
    "branched",
  ]),
  detail: v.string(),
});
/** Why a goal is paused, or a plan blocked or failed. */
export type Stop = v.InferOutput<typeof stop>;

export const usage = v.object({
  input_tokens: v.optional(amount),
  output_tokens: v.optional(amount),
  cost: v.optional(amount),
});
/** What one model call used. */
export type Usage = v.InferOutput<typeof usage>;

export const verdict = v.object({
  outcome: v.picklist(["met", "unmet", "needs_user", "impossible"]),
  reason: v.string(),
  /** False when the last turn brought the goal no nearer. */
  progress: v.optional(v.boolean()),
});
export type Verdict = v.InferOutput<typeof verdict>;

export const taskOutcome = v.object({
  status: v.picklist(["done", "blocked", "failed"]),
  note: v.optional(v.string()),
});
/** The only thing that settles a task. */
export type TaskOutcome = v.InferOutput<typeof taskOutcome>;

export const taskRecord = v.object({
  id: v.string(),
  title: v.string(),
  description: v.string(),
  status: v.picklist(TASK_STATUSES),
  result: v.optional(v.string()),
  error: v.optional(v.string()),
  /** From 0. */
  order: count,
  dependsOn: strings,
});
export type TaskRecord = v.InferOutput<typeof taskRecord>;

export const extras = v.object({
  attachments: v.optional(v.pipe(v.array(v.object({ url: v.string(), mediaType: v.string() })), v.readonly())),
  meta: v.optional(v.unknown()),
});
/** Logged with the input, as JSON. Automatic turns inherit the `meta` of the input that started the work. */
export type Extras = v.InferOutput<typeof extras>;

export const waiting = v.object({
  user: v.optional(v.literal(true)),
  until: v.optional(amount),
  signal: v.optional(v.string()),
});
export type Waiting = v.InferOutput<typeof waiting>;

export const limits = v.strictObject({
  /** 50. This and the next three are one allowance; resuming work that used it up grants another. */
  goalTurns: atLeastOne,
  /** No default. Agent, checker and restater together. */
  tokens: v.optional(positive),
  /** No default. In whatever unit the adapters report. */
  cost: v.optional(positive),
  /** No default. Time in turns and checks, not time paused or waiting. */
  workMs: v.optional(positive),
  /** 3. Stalled turns in a row that pause a goal. */
  stalledTurns: atLeastOne,
  /** 500. The call after the last fails the turn. */
  toolCallsPerTurn: atLeastOne,
  /** One hour. */
  turnMs: positive,
  /** Ten minutes, for a check or a restatement. */
  checkMs: positive,
  /** 2. Repair tasks that an unmet check may add to a plan. */
  planRepairs: count,
  /** 1. Plan tasks under way at once. */
  concurrency: atLeastOne,
  /** Ten seconds. How long a dead engine keeps its threads. */
  leaseMs: positive,
});
export type Limits = v.InferOutput<typeof limits>;

export const terms = v.object({ limits, checked: v.boolean() });
/** Recorded when a goal is set or a plan approved, so that every process treats it alike. */
export type Terms = v.InferOutput<typeof terms>;

/** The first problem with `value`, naming the field, or undefined when it fits the schema. */
export function problemWith(schema: v.GenericSchema, value: unknown): string | undefined {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  if (!issue) return undefined;
  const path = v.getDotPath(issue);
  return `${path ? `${path}: ` : ""}${issue.message.slice(0, 500)}`;
}

/** A copy without the keys whose value is undefined, so that a live value equals its stored form. */
export function defined<T extends object>(value: T): T {
  const copy = {} as T;
  for (const key in value) if (value[key] !== undefined) copy[key] = value[key];
  return copy;
}
