// npm run test:long:model -- [turns] [openai | responses | anthropic]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore } from "goalpost/file";
import { longGoal } from "../ai-sdk/long-goal.ts";

const [count = "2000", wire = "openai"] = process.argv.slice(2);
const turns = Number(count);
assert(turns >= 100 && turns % 10 === 0, "turns must be a multiple of 10, and at least 100");

const rows = [];
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
let last = { cpu: cpuMs(), wall: performance.now() };

function onTurn(turn) {
  if (turn % (turns / 10) !== 0) return;
  const perTurn = (ms) => Number((ms / (turns / 10)).toFixed(1));
  const times = { cpuMs: perTurn(cpuMs() - last.cpu), wallMs: perTurn(performance.now() - last.wall) };
  globalThis.gc();
  rows.push({ turn, ...times, heapMiB: Number((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1)) });
  last = { cpu: cpuMs(), wall: performance.now() };
}

const folder = mkdtempSync(join(tmpdir(), "goalpost-long-"));
const store = fileStore(folder, { durability: "process" });
const run = await longGoal({ wire, store, turns, onTurn }).finally(() => rmSync(folder, { recursive: true }));

console.table(rows);
console.log(`${run.answered} requests answered, ${run.tooLong} refused as too long, ${run.summaries} summaries`);
assert.deepEqual([run.goal.phase, run.goal.iteration, run.error, run.malformed], ["achieved", turns, undefined, []]);
assert(run.tooLong <= 4, "the window is learnt once, not at every compaction");
// The first tenth warms up. CPU time is compared, as it does not depend on what else the machine is doing.
assert(rows[9].cpuMs < rows[1].cpuMs * 1.5, "time per turn is flat");
assert(rows[9].heapMiB < rows[1].heapMiB + 8, "memory is flat");
