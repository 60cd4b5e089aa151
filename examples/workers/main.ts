// Starts one web process and two workers, sets a goal, and kills the worker that takes it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

if (!process.env.DATABASE_URL) {
  console.error("Set DATABASE_URL to a PostgreSQL database, such as postgres://localhost/scratch");
  process.exit(1);
}

async function start(file: string) {
  const child = spawn(process.execPath, [...process.execArgv, fileURLToPath(new URL(file, import.meta.url))], {
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => child.kill());
  child.on("exit", (code) => code && process.exit(code));
  const [line] = (await once(createInterface(child.stdout), "line")) as [string];
  console.log(line);
  return { child, line };
}

const [web, ...workers] = await Promise.all([start("web.ts"), start("worker.ts"), start("worker.ts")]);
const origin = web.line.split(" ").at(-1);
const response = await fetch(`${origin}/${randomUUID()}`, { method: "POST", body: "/goal Count to three" });

for await (const line of createInterface(Readable.from(response.body ?? []))) {
  console.log(line);
  const runner = workers.find(({ child }) => line === `Counted 1 in process ${child.pid}`)?.child;
  if (runner?.kill("SIGKILL")) console.log(`Killed worker ${runner.pid}`);
}
process.exit();
