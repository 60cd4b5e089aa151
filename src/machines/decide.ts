import type { Command } from "../events/command.ts";
import type { FieldsOf, LoggedEvent } from "../events/schemas.ts";
import { isBusy, openTurn } from "../projections/queries.ts";
import type { State } from "../projections/state.ts";
import { callTool, type ToolCall } from "./gate.ts";
import { checkSignal, clearGoal, finishGoal, pauseGoal, resumeGoal, setGoal } from "./goal-commands.ts";
import { settleGoal } from "./goal-rules.ts";
import { receiveAnswer, receiveMessage } from "./messages.ts";
import { cancelPlan, decidePlan, leavePlanMode, openPlan, runPlan, startPlan } from "./plan-commands.ts";
import { settlePlan } from "./plan-rules.ts";
import { type Refusal, Refused, refuse } from "./refusal.ts";
import { endCheck, endRestate, endTurn, failCheck, failTurn, interrupt, theTurn } from "./results.ts";
import { advance } from "./starts.ts";
import { type Env, Step } from "./step.ts";
import { compactHistory, forkThread, rewindThread, stopThread } from "./thread-commands.ts";

/** A user's command, with what came with it. `key` is its retry key. */
export type Input = { type: "input" } & FieldsOf<"input.received">;

/** What an engine tells the rules about the work that it does. */
export type EngineCommand =
  /** Start whatever is owed. The commands that end work do so too. */
  | { type: "advance" }
  | ({ type: "interrupt" } & FieldsOf<"thread.interrupted">)
  | ({ type: "fork" } & FieldsOf<"thread.forked">)
  | ({ type: "turn.end" } & FieldsOf<"turn.ended">)
  | ({ type: "turn.fail" } & FieldsOf<"turn.failed">)
  | { type: "turn.compact"; turnId: string; summary: string; through: number }
  | ({ type: "tool.call" } & ToolCall)
  | ({ type: "tool.finish" } & Omit<FieldsOf<"tool.finished">, "fault">)
  | ({ type: "spend" } & FieldsOf<"usage.spent">)
  | ({ type: "check.end" } & Omit<FieldsOf<"check.ended">, "stalled">)
  | ({ type: "check.fail" } & FieldsOf<"check.failed">)
  | ({ type: "restate.end" } & FieldsOf<"restate.ended">);

export type AnyCommand = Command | Input | EngineCommand;

/** One commit's events, and the state after them. There are none for a refusal, a repeated retry key, or nothing owed. */
export interface Decision {
  events: readonly LoggedEvent[];
  state: State;
  refusal?: Refusal;
}

/** The rules of the lifecycle, as a pure function. */
export function decide(state: State, command: AnyCommand, env: Env): Decision {
  const step = new Step(state, env);
  try {
    const starts = perform(step, command);
    if (step.events.length > 0) {
      settlePlan(step);
      settleGoal(step);
    }
    if (starts) advance(step);
    return { events: step.events, state: step.settled };
  } catch (error) {
    if (error instanceof Refused) return { events: [], state, refusal: error.refusal };
    throw error;
  }
}

/** True when the commit may also start work, which only the engine that will do it may record. */
function perform(step: Step, command: AnyCommand): boolean {
  switch (command.type) {
    case "advance":
      return true;
    case "interrupt":
      if (isBusy(step.state)) interrupt(step, command.cause);
      return command.cause === "crash";
    case "fork":
      forkThread(step, command);
      return false;
    case "turn.end":
      endTurn(step, command);
      return true;
    case "turn.fail":
      failTurn(step, command);
      return true;
    case "turn.compact":
      compactHistory(step, command.summary, command.through, step.state.seq, theTurn(step, command.turnId).id);
      return false;
    case "tool.call":
      callTool(step, command);
      return !openTurn(step.state, command.turnId);
    case "tool.finish": {
      const { turnId, callId, ok, output } = command;
      if (!theTurn(step, turnId).open.some(({ id }) => id === callId))
        refuse("superseded", `${callId} has its result.`);
      step.emit("tool.finished", { callId, turnId, ok, output });
      return false;
    }
    case "spend":
      step.emit("usage.spent", { workId: command.workId, account: command.account, usage: command.usage });
      return false;
    case "check.end":
      endCheck(step, command);
      return true;
    case "check.fail":
      failCheck(step, command);
      return true;
    case "restate.end":
      endRestate(step, command);
      return true;
    default:
      receive(step, command.type === "input" ? command : { type: "input", command });
      return false;
  }
}

function receive(step: Step, { command, key, seen: claimed, attachments, meta }: Input): void {
  const { seq: head, ledger, plan, recent } = step.state;
  if (key !== undefined && ledger.keys.includes(key)) return;
  const seen = Math.min(claimed ?? head, head);
  step.emit("input.received", { command, key, seen: seen < head ? seen : undefined, attachments, meta });
  // A thread that was rewound to its start is as blank as a new one.
  const blank = !plan && recent.said.length === 0;
  if (blank && step.env.settings.startInPlanMode && command.type !== "plan.start") openPlan(step, "engine");

  const rules: { [Type in Command["type"]]: (command: Extract<Command, { type: Type }>) => void } = {
    message: (message) => receiveMessage(step, message, seen),
    answer: (answer) => receiveAnswer(step, answer),
    "plan.start": (start) => startPlan(step, start),
    "plan.decide": (decision) => decidePlan(step, decision),
    "plan.run": () => runPlan(step, seen),
    "plan.leave": () => leavePlanMode(step),
    "plan.cancel": () => cancelPlan(step),
    "goal.set": (goal) => setGoal(step, goal),
    "goal.pause": () => pauseGoal(step),
    "goal.resume": () => resumeGoal(step),
    "goal.complete": () => finishGoal(step),
    "goal.clear": () => clearGoal(step),
    signal: (signal) => checkSignal(step, signal),
    compact: ({ summary, through = head }) => compactHistory(step, summary, through, head),
    rewind: ({ to }) => rewindThread(step, to),
    stop: () => stopThread(step),
  };
  (rules[command.type] as (command: Command) => void)(command);
}
