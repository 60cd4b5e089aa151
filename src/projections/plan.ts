import type { EventOf } from "../events/schemas.ts";
import { clip, MAX } from "../events/text.ts";
import type { PlanStatus, Stop, TaskStatus } from "../events/values.ts";
import { addTask, createBoard, cueAt, moveTask, setCue, taskAt } from "./board.ts";
import { openTurn } from "./queries.ts";
import { kept, type Reducers, unspent } from "./reducer.ts";
import { copyPlan } from "./spine.ts";
import type { Plan, State } from "./state.ts";
import { brokenCue } from "./work.ts";

/** Runs `change` on the plan, and marks it as updated. */
function onPlan<Event extends { at: number }>(change: (plan: Plan, event: Event, state: State) => void) {
  return (state: State, event: Event): void => {
    const { plan } = state;
    if (!plan) return;
    plan.updatedAt = event.at;
    change(plan, event, state);
  };
}

function move(plan: Plan, event: { at: number; to: PlanStatus; stop?: Stop }): void {
  plan.status = event.to;
  plan.stop = kept(event.stop);
  plan.checkFault = undefined;
}

/** An approval or retry starts work, whose turns inherit its `meta`. */
function start(plan: Plan, seq: number, { input }: State): void {
  plan.currentSeq = seq;
  if (input?.extras.meta !== undefined) plan.extras = input.extras;
}

const moved = onPlan(move);

const taskMoved = onPlan<{ at: number; order: number; to: TaskStatus; result?: string; error?: string }>(
  ({ board }, { order, to, result, error }) => moveTask(board, order, to, result, error),
);

function branched({ plan }: State, { seq, topVersion }: EventOf<"thread.rewound" | "thread.forked">): void {
  if (!plan) return;
  plan.currentSeq = seq;
  plan.versionFloor = Math.max(plan.versionFloor, topVersion);
}

export const planReducers: Reducers = {
  "plan.opened"(state, { planId, to, seq, at }) {
    state.plan = copyPlan({
      id: planId,
      status: to,
      goal: "",
      request: "",
      version: 0,
      versionFloor: 0,
      rules: [],
      files: [],
      board: createBoard([]),
      repairs: 0,
      spent: unspent(),
      extras: {},
      currentSeq: seq,
      createdAt: at,
      updatedAt: at,
    });
  },
  "message.queued"({ plan, input }, { planning }) {
    if (!planning || !plan || !input || plan.request) return;
    plan.request = clip(input.text, MAX.objective);
    plan.goal ||= plan.request;
    plan.extras = input.extras;
  },
  "plan.proposed": onPlan((plan, event) => {
    const { goal, tasks, rules, files, check } = event.proposal;
    move(plan, event);
    Object.assign(plan, { goal, check, rules: kept(rules), files: kept(files), board: createBoard(tasks) });
    plan.version = plan.versionFloor = event.version;
    plan.proposedSeq ??= event.seq;
    plan.currentSeq = event.seq;
  }),
  "approval.requested": moved,
  "approval.decided": onPlan((plan, event, state) => {
    move(plan, event);
    if (!event.terms) return;
    plan.terms = kept(event.terms);
    start(plan, event.seq, state);
  }),
  "plan.checking": moved,
  "plan.repairing": onPlan((plan, event) => {
    move(plan, event);
    addTask(plan.board, event.task);
    plan.repairs++;
  }),
  "plan.blocked": moved,
  "plan.held": onPlan((plan, { stop }) => {
    plan.stop = kept(stop);
  }),
  "plan.failed": moved,
  "plan.resumed": onPlan((plan, event, state) => {
    move(plan, event);
    start(plan, event.seq, state);
    if (event.from === "failed") plan.repairs = 0;
    if (event.renewed) plan.spent = unspent();
  }),
  "plan.completed": moved,
  "plan.cancelled": moved,

  "task.started": taskMoved,
  "task.completed": taskMoved,
  "task.blocked": taskMoved,
  "task.failed": taskMoved,
  "task.cancelled": taskMoved,
  "task.requeued"(state, event) {
    const board = state.plan?.board;
    const { order, trigger } = event;
    if (!board || order >= board.size) return;
    if (trigger === "retry") setCue(board, order, { kind: "retry", reason: taskAt(board, order).error ?? "" });
    else if (cueAt(board, order)?.kind === "reminder") setCue(board, order, { kind: "resumed" });
    taskMoved(state, event);
  },

  "turn.started"({ plan }, { order }) {
    if (plan && order !== undefined) setCue(plan.board, order, undefined);
  },
  "turn.ended"(state, { turnId, task }) {
    const turn = openTurn(state, turnId);
    if (!state.plan || turn?.order === undefined || task || turn.outcome || turn.yielded) return;
    setCue(state.plan.board, turn.order, { kind: "reminder" });
  },
  "turn.aborted"(state, { turnId }) {
    const turn = openTurn(state, turnId);
    if (!state.plan || turn?.order === undefined || turn.outcome || turn.yielded) return;
    setCue(state.plan.board, turn.order, brokenCue(turn));
  },
  "question.answered"({ plan, questions, input }, { questionId }) {
    const question = questions.find(({ id }) => id === questionId);
    if (!plan || question?.order === undefined) return;
    setCue(plan.board, question.order, { kind: "answer", question: question.text, answer: input?.text ?? "" });
  },
  "thread.rewound": branched,
  "thread.forked": branched,
};
