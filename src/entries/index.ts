export { allOf } from "../adapters/all-of.ts";
export { memoryStore } from "../adapters/memory-store.ts";
export { newsOf } from "../engine/actions.ts";
export { createEngine, type Engine } from "../engine/engine.ts";
export { defineTool, type HostTool, type ToolContext } from "../engine/host-tools.ts";
export type { InputOptions } from "../engine/input.ts";
export type { EngineOptions } from "../engine/options.ts";
export type {
  Agent,
  Check,
  Checker,
  Clock,
  HostCall,
  Restate,
  Restater,
  ToolResult,
  ToolSpec,
  Turn,
  TurnResult,
} from "../engine/ports.ts";
export type { Run, RunResult } from "../engine/run.ts";
export { parseCommand, type Report } from "../engine/slash.ts";
export type { AppendResult, Expected, NewCommit, Page, Store, StoredCommit, ThreadSummary } from "../engine/store.ts";
export type { ActionEvent, ActionResult, StreamEvent } from "../engine/stream-event.ts";
export type { WatchOptions } from "../engine/watch.ts";
export type { Command } from "../events/command.ts";
export { type ErrorCode, GoalpostError, SyncError } from "../events/error.ts";
export type { EventOf, EventType, LoggedEvent } from "../events/schemas.ts";
export type {
  Extras,
  Limits,
  PlanStatus,
  Pursuit,
  Stop,
  TaskOutcome,
  TaskRecord,
  TaskStatus,
  Usage,
  Verdict,
} from "../events/values.ts";
export type { Refusal, RefusalCode } from "../machines/refusal.ts";
export type { BuiltInTools } from "../machines/tools/built-ins.ts";
export type { Message } from "../projections/history.ts";
export type { Todo, UsageTotals } from "../projections/state.ts";
export type { GoalState, PlanState, ThreadState } from "../projections/thread-state.ts";
export { goalLine, isPlanMode, planCard, todoItems, todoLine } from "../projections/views.ts";
