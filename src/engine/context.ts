import { clip, hanging, oneLine } from "../events/text.ts";
import type { TaskRecord } from "../events/values.ts";
import { isReadOnly } from "../machines/gate.ts";
import type { BuiltIns } from "../machines/settings.ts";
import { openTodos } from "../machines/tools/todo-tool.ts";
import { type Board, taskAt } from "../projections/board.ts";
import { inPlanMode, isOpen, liveGoal } from "../projections/queries.ts";
import type { Goal, OpenTurn, Plan, State } from "../projections/state.ts";

const SHOWN = { dependencies: 100, upcoming: 5, proposed: 50, listed: 100 };
const CHARS = { result: 4000, results: 40_000, note: 2000, item: 1000 };

/**
 * The goal, plan and to-dos, restated for a turn. Its size does not grow with the plan or the thread.
 * The user's words are kept exactly. What a model wrote is indented, so that it cannot pass for a heading of ours.
 */
export function contextOf(state: State, turn: OpenTurn, builtIns: BuiltIns = {}): string {
  const { plan } = state;
  const goal = liveGoal(state);
  const todos = openTodos(state.todos);
  return [
    goal && goalSection(goal, turn, builtIns),
    isReadOnly(state, turn) && planModeSection(plan, builtIns),
    plan && !inPlanMode(plan) && (isOpen(plan) || plan.status === "failed") && planSection(plan, turn),
    todos && `[TO-DOS] ${todos}`,
  ]
    .filter(Boolean)
    .join("\n\n")
    .toWellFormed();
}

function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

function field(label: string, text: string | undefined, limit = CHARS.note): string | undefined {
  return text && `${label}: ${hanging(clip(text, limit))}`;
}

function list(label: string, items: readonly string[], total = items.length): string | undefined {
  if (items.length === 0) return undefined;
  const shown = items.slice(0, SHOWN.listed).map((item) => `- ${hanging(item)}`);
  return lines(`${label}:`, ...shown, total > shown.length && `… and ${total - shown.length} more`);
}

function goalSection(goal: Goal, turn: OpenTurn, builtIns: BuiltIns): string {
  if (goal.stage === "paused") return "[PAUSED] The user has a goal on hold. Do not pursue it.";
  const typed = goal.origin !== "agent";
  const claims = turn.goalId === goal.id && goal.pursuit === "steer" && builtIns.goal !== false;
  return lines(
    `[SESSION GOAL] ${goal.objective === goal.request && typed ? goal.objective : hanging(goal.objective)}`,
    typed && goal.request !== goal.objective && `The user's own words: ${goal.request}`,
    field("Last check", goal.reason),
    goal.progress !== goal.reason && field("Your last note", goal.progress),
    turn.goalId === goal.id && goal.pursuit === "drive" && "A checker judges each turn by what its tool results show.",
    claims && 'Once tool results show that it is achieved, call the goal tool with "complete".',
  );
}

function planModeSection(plan: Plan | undefined, builtIns: BuiltIns): string {
  if (!plan || !inPlanMode(plan))
    return "[PLAN MODE] This message was sent in plan mode. Answer it, and change nothing.";
  const tasks = range(0, Math.min(plan.board.size, SHOWN.proposed)).map((order) => taskAt(plan.board, order));
  const ask = builtIns.ask === false ? "" : " Use the ask tool for what only the user can decide.";
  return lines(
    `[PLAN MODE] Change nothing: only read-only tools will run. Study the request, then propose a plan with the plan tool.${ask}`,
    field("Request", plan.request),
    plan.version > 0 && field(`Your last proposal, version ${plan.version}`, plan.goal),
    list("Its tasks", tasks.map(titleOf), plan.board.size),
  );
}

function planSection({ board, goal, status, stop, rules, files, check }: Plan, { order }: OpenTurn): string {
  const needs = order === undefined ? [] : (board.links.needs[order] ?? []);
  const finished = [...new Set([...needs.slice(-SHOWN.dependencies), ...board.latest])].sort((a, b) => a - b);
  const share = Math.min(CHARS.result, Math.floor(CHARS.results / finished.length));
  const results = finished
    .map((each) => taskAt(board, each))
    .map((task) => `${titleOf(task)}: ${clip(task.result ?? "", share)}`);
  return lines(
    `[PLAN] ${hanging(goal)}`,
    `Status: ${status}, with ${board.counts.done} of ${board.size} tasks done.`,
    field("Stopped", stop?.detail),
    list(
      "Rules",
      rules.slice(0, SHOWN.listed).map((rule) => clip(rule, CHARS.item)),
      rules.length,
    ),
    list(
      "Files",
      files.slice(0, SHOWN.listed).map((file) => oneLine(file)),
      files.length,
    ),
    field("Check", check),
    results.length > 0 && lines("Done:", ...results.map((result) => `- ${hanging(result)}`)),
    order !== undefined && `Current task: ${titleOf(taskAt(board, order))}`,
    list("Next", upcoming(board, order).map(titleOf)),
  );
}

/** The next few tasks that are not done, looking only a short way ahead. */
function upcoming(board: Board, order: number | undefined): TaskRecord[] {
  const from = order === undefined ? Math.max(0, (board.latest.at(-1) ?? 0) - SHOWN.upcoming) : order + 1;
  const tasks: TaskRecord[] = [];
  for (let each = from; each < Math.min(board.size, from + 64) && tasks.length < SHOWN.upcoming; each++) {
    if (taskAt(board, each).status !== "done") tasks.push(taskAt(board, each));
  }
  return tasks;
}

function titleOf({ order, title }: TaskRecord): string {
  return `${order + 1}. ${oneLine(title)}`;
}

function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}
