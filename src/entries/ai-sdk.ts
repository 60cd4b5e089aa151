export { type AgentOptions, modelAgent } from "../adapters/ai-sdk/agent.ts";
export { modelChecker } from "../adapters/ai-sdk/checker.ts";
export type { Model, ModelOptions } from "../adapters/ai-sdk/options.ts";
export { modelRestater } from "../adapters/ai-sdk/restater.ts";
