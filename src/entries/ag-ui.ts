export { type AgUiOptions, agUiHandler } from "../adapters/ag-ui/handler.ts";
