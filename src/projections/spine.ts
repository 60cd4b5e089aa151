import type { Board } from "./board.ts";
import type { Recent } from "./evidence.ts";
import type { Account, Goal, Ledger, OpenTurn, Plan, State } from "./state.ts";

/*
 * These copies name every field, where a spread would do. V8 gives the spread of a spread a new hidden class,
 * so each commit would take the slow path, and throw away the code that was compiled for the one before.
 */

/** `T` with no field left out, so that the compiler refuses a copy which forgets one. */
export type Whole<T> = { [Key in keyof Required<T>]: T[Key] };

/** A copy of all that reducers assign to, which is a dozen small objects however large the state is. */
export function spine(state: State): Whole<State> {
  const { plan, goal, restating } = state;
  return {
    threadId: state.threadId,
    seq: state.seq,
    plan: plan && copyPlan(plan),
    goal: goal && copyGoal(goal),
    restating: restating && { ...restating, spent: copySpent(restating.spent) },
    input: state.input,
    check: state.check,
    compaction: state.compaction,
    todos: state.todos,
    questions: state.questions,
    inbox: state.inbox,
    turns: state.turns,
    breaks: state.breaks,
    recent: copyRecent(state.recent),
    ledger: copyLedger(state.ledger),
  };
}

export function copyPlan(plan: Plan): Whole<Plan> {
  return {
    id: plan.id,
    terms: plan.terms,
    spent: copySpent(plan.spent),
    extras: plan.extras,
    status: plan.status,
    goal: plan.goal,
    request: plan.request,
    version: plan.version,
    versionFloor: plan.versionFloor,
    rules: plan.rules,
    files: plan.files,
    check: plan.check,
    board: copyBoard(plan.board),
    stop: plan.stop,
    repairs: plan.repairs,
    checkFault: plan.checkFault,
    proposedSeq: plan.proposedSeq,
    currentSeq: plan.currentSeq,
    createdAt: plan.createdAt,
    updatedAt: plan.updatedAt,
  };
}

export function copyGoal(goal: Goal): Whole<Goal> {
  return {
    id: goal.id,
    terms: goal.terms,
    spent: copySpent(goal.spent),
    extras: goal.extras,
    stage: goal.stage,
    clearedFrom: goal.clearedFrom,
    objective: goal.objective,
    request: goal.request,
    requestSeq: goal.requestSeq,
    pursuit: goal.pursuit,
    origin: goal.origin,
    planId: goal.planId,
    iteration: goal.iteration,
    progress: goal.progress,
    reason: goal.reason,
    stop: goal.stop,
    waiting: goal.waiting,
    signals: goal.signals,
    cue: goal.cue,
    unchecked: goal.unchecked,
    checkFault: goal.checkFault,
    trace: goal.trace,
    fingerprints: goal.fingerprints,
    stalls: goal.stalls,
    createdAt: goal.createdAt,
    updatedAt: goal.updatedAt,
  };
}

/** A turn is no part of the spine: a reducer that changes one copies it first. */
export function copyTurn(turn: OpenTurn): Whole<OpenTurn> {
  return {
    id: turn.id,
    kind: turn.kind,
    seq: turn.seq,
    goalId: turn.goalId,
    planId: turn.planId,
    order: turn.order,
    prompt: turn.prompt,
    message: turn.message,
    opening: turn.opening,
    reminded: turn.reminded,
    yielded: turn.yielded,
    outcome: turn.outcome,
    open: turn.open,
    callCount: turn.callCount,
    calls: turn.calls,
    trace: turn.trace,
    startedAt: turn.startedAt,
    heardAt: turn.heardAt,
  };
}

function copySpent({ turns, tokens, cost, workMs }: Account["spent"]): Whole<Account["spent"]> {
  return { turns, tokens, cost, workMs };
}

function copyBoard({ size, pages, links, counts, doing, latest }: Board): Whole<Board> {
  const { todo, blocked, done, failed, cancelled } = counts;
  return { size, pages, links, counts: { todo, doing: counts.doing, blocked, done, failed, cancelled }, doing, latest };
}

function copyRecent({ older, newer, newerChars, dropped, droppedFailures, said }: Recent): Whole<Recent> {
  return { older, newer, newerChars, dropped, droppedFailures, said };
}

function copyLedger({ usage, keys, topVersion, nextTodo, todoNames, rewinds }: Ledger): Whole<Ledger> {
  const { input_tokens, output_tokens, total_tokens, cost } = usage;
  return { usage: { input_tokens, output_tokens, total_tokens, cost }, keys, topVersion, nextTodo, todoNames, rewinds };
}
