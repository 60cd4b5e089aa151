import { startWorker } from "goalpost/worker";
import { engineOptions } from "./agent.ts";

const worker = await startWorker(engineOptions());
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => worker.close());
console.log(`Worker ${process.pid} is ready`);
