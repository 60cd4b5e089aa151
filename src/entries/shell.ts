export { type CommandCheckerOptions, commandChecker } from "../adapters/shell/command-checker.ts";
export { isReadOnlyCommand } from "../adapters/shell/read-only.ts";
