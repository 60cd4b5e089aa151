export { memoryStore } from "../adapters/memory-store.ts";
export type * from "../engine/store.ts";
export { type ErrorCode, GoalpostError } from "../events/error.ts";
