export { startWorker, type Worker, type WorkerOptions } from "../adapters/worker/start-worker.ts";
