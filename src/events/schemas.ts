import * as v from "valibot";
import { commandSchema, decision } from "./command.ts";
import {
  cause,
  count,
  extras,
  GOAL_STAGES,
  PLAN_STATUSES,
  pursuit,
  stop,
  strings,
  TASK_STATUSES,
  taskOutcome,
  taskRecord,
  terms,
  turnKind,
  usage,
  verdict,
  waiting,
} from "./values.ts";

const id = v.string();
const text = v.string();
const flag = v.optional(v.literal(true));

/** What every transition records. `trigger` is the machine event that it took; `from` is null at birth. */
function transition<const Statuses extends readonly string[]>(statuses: Statuses) {
  return { from: v.nullable(v.picklist(statuses)), to: v.picklist(statuses), trigger: v.string(), by: cause };
}

const plan = { planId: id, ...transition(PLAN_STATUSES) };
const proposal = { ...plan, proposalId: id, version: count, state: v.picklist(PLAN_STATUSES) };
const task = { taskId: id, order: count, ...transition(TASK_STATUSES) };
const goal = { goalId: id, ...transition(GOAL_STAGES) };
const todoStatus = v.picklist(TASK_STATUSES);
const abortCause = v.picklist(["stop", "superseded", "branched", "crash", "close"]);
/** The counters that never go back, carried over to a new branch. */
const carried = { topVersion: count, nextTodo: count };

const fields = {
  /** Opens the commit of every user command. `key` is its retry key. */
  "input.received": { command: commandSchema, key: v.optional(text), seen: v.optional(count), ...extras.entries },
  /** The input just received is owed a turn. A `planning` one is read-only whatever becomes of the plan. */
  "message.queued": { planning: flag },
  /** Queued messages get no turn after all. They stay in the history. */
  "message.dropped": { scope: v.picklist(["all", "planning"]) },

  "plan.opened": plan,
  "plan.proposed": {
    ...proposal,
    markdown: text,
    proposal: v.object({
      goal: text,
      tasks: v.pipe(v.array(taskRecord), v.readonly()),
      rules: strings,
      files: strings,
      check: v.optional(text),
    }),
  },
  "approval.requested": proposal,
  "approval.decided": { ...proposal, decision, approver: v.optional(text), terms: v.optional(terms) },
  "plan.checking": plan,
  "plan.repairing": { ...plan, task: taskRecord },
  "plan.blocked": { ...plan, stop },
  /** A plan that was blocked on a question now waits for the user's retry too. */
  "plan.held": { planId: id, stop },
  "plan.failed": { ...plan, stop },
  /** `renewed`: the allowance was spent, and another is granted. */
  "plan.resumed": { ...plan, renewed: flag },
  "plan.completed": { ...plan, reason: v.optional(text) },
  "plan.cancelled": plan,

  "task.started": task,
  /** The agent's typed outcome. It settles the task when the turn ends. */
  "task.reported": { turnId: id, outcome: taskOutcome },
  "task.completed": { ...task, result: text },
  "task.blocked": { ...task, error: text, result: v.optional(text) },
  "task.failed": { ...task, error: text, result: v.optional(text) },
  "task.requeued": task,
  "task.cancelled": task,

  /** Its `request` is the text of the input that led to it, or else its objective. */
  "goal.set": {
    ...goal,
    objective: text,
    pursuit,
    origin: v.picklist(["user", "agent", "plan"]),
    planId: v.optional(id),
    terms,
  },
  "goal.activated": goal,
  "goal.reworded": { goalId: id, objective: text },
  "goal.noted": { goalId: id, progress: text },
  "goal.claimed": { goalId: id },
  "goal.waiting": { goalId: id, waiting },
  "goal.woken": { goalId: id, cause: v.picklist(["time", "signal", "message"]) },
  "goal.paused": { ...goal, stop },
  "goal.resumed": { ...goal, renewed: flag },
  /** `open` names the to-dos and plan tasks that were left unfinished. */
  "goal.completed": { ...goal, reason: text, open: strings },
  "goal.cleared": goal,

  "restate.requested": { goalId: id, pursuit, terms },
  "restate.started": { restateId: id },
  "restate.ended": {
    restateId: id,
    answer: v.union([
      v.object({ objective: text }),
      v.object({ question: text, options: v.optional(strings) }),
      v.object({ error: text }),
    ]),
  },
  "restate.aborted": { restateId: id, cause: abortCause },
  "restate.dropped": { goalId: id },

  /** An `opening` turn's prompt is its goal's request. Any other with no `prompt` takes the oldest queued message. */
  "turn.started": {
    turnId: id,
    kind: turnKind,
    prompt: v.optional(text),
    opening: flag,
    goalId: v.optional(id),
    planId: v.optional(id),
    taskId: v.optional(id),
    order: v.optional(count),
  },
  "turn.ended": { turnId: id, text, task: v.optional(taskOutcome) },
  "turn.failed": { turnId: id, error: text, text: v.optional(text) },
  /** `retry`: its work is still owed. */
  "turn.aborted": { turnId: id, cause: abortCause, retry: flag },

  /** `ref` is the id that the provider gave the call. */
  "tool.called": {
    callId: id,
    turnId: id,
    name: text,
    input: v.unknown(),
    ref: v.optional(text),
    builtIn: flag,
    readOnly: flag,
  },
  /** `fault`: the gate refused it, its arguments were bad, or nobody saw how it ended. */
  "tool.finished": {
    callId: id,
    turnId: id,
    ok: v.boolean(),
    output: text,
    fault: v.optional(v.picklist(["denied", "invalid", "unknown"])),
  },

  "check.started": { checkId: id, subject: v.picklist(["goal", "plan"]), subjectId: id },
  "check.ended": { checkId: id, verdict, stalled: flag },
  "check.failed": { checkId: id, fault: v.picklist(["error", "unreadable"]), detail: text },
  "check.aborted": { checkId: id, cause: abortCause },

  /** `owner` is the goal or plan whose end closes it; `order` is the task that waits for it. */
  "question.asked": {
    questionId: id,
    text,
    options: strings,
    turnId: v.optional(id),
    owner: v.optional(id),
    order: v.optional(count),
  },
  "question.answered": { questionId: id },
  "question.closed": { questionId: id },

  "todos.changed": {
    changes: v.array(v.object({ id, title: text, from: v.nullable(todoStatus), to: todoStatus })),
    removed: strings,
    by: cause,
  },

  /** `workId` is the turn, check or restatement; `account` is the goal or plan whose allowance pays. */
  "usage.spent": { workId: id, account: v.optional(id), usage },
  "history.compacted": { summary: text, through: count, turnId: v.optional(id) },

  /** Opens the commit that closes the work of an engine that died or was closed. */
  "thread.interrupted": { cause: v.picklist(["crash", "close"]) },
  /** The thread carries on from its state at `target`. */
  "thread.rewound": { target: count, ...carried },
  /** What comes before was copied from `source`. */
  "thread.forked": { source: text, ...carried },
} satisfies Record<string, v.ObjectEntries>;

export type EventType = keyof typeof fields;

/** An event's own fields, without its type and its place in the log. */
export type FieldsOf<Type extends EventType> = Fields[Type];
type Fields = { [Type in EventType]: Output<(typeof fields)[Type]> };
type Output<Entries> = Entries extends v.ObjectEntries ? v.InferOutput<v.ObjectSchema<Entries, undefined>> : never;

export type EventOf<Type extends EventType> = {
  [Each in Type]: { type: Each; seq: number; at: number } & FieldsOf<Each>;
}[Type];

/** One fact in a thread's log. `seq` runs 1, 2, 3… with no gaps; `at` is in epoch milliseconds. */
export type LoggedEvent = EventOf<EventType>;

export type AbortCause = v.InferOutput<typeof abortCause>;

/** The schema of each event, by type. They are Standard Schemas. */
export const eventSchemas = Object.fromEntries(
  Object.entries(fields).map(([type, entries]): [string, v.GenericSchema] => [
    type,
    v.object({ type: v.literal(type), seq: count, at: v.number(), ...entries }),
  ]),
) as { readonly [Type in EventType]: v.GenericSchema<EventOf<Type>> };
