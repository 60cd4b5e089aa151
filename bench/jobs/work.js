// What every library is asked to do, and how it is timed.
import assert from "node:assert/strict";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

const PROSE = " The parser now keeps comments, and the tests that cover it pass.".repeat(16);
const text = (index, bytes) => `${index}${PROSE}`.slice(0, bytes - 1).concat(".");

export const taskResult = (index) => text(index, 200);
export const reply = (index) => text(index, 1024);
export const verdict = (index) => text(index, 100);

export const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));

/** What a peer stores in each step of each kind of work. A turn's reply and verdict share one step. */
export const stepOutput = {
  tasks: taskResult,
  turns: (index) => ({ reply: reply(index), verdict: verdict(index) }),
  messages: (index) => ({ message: verdict(index), reply: reply(index) }),
};

export function assertStored(outputs, work, steps) {
  assert.deepEqual(outputs, range(steps, stepOutput[work]));
}

/** Milliseconds. */
export async function timed(run) {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

/**
 * Milliseconds a step, for `threads` threads of `steps` steps at once. An untimed round of `warm` steps
 * comes first, on threads of its own. `subject.check` reads each timed thread back from its store.
 */
export async function timeSteps(subject, { steps, warm, threads = 1 }) {
  async function round(name, size, width) {
    const ids = range(width, (index) => `${name}-${index}`);
    for (const id of ids) await subject.prepare?.(id, size);
    return { ids, ms: await timed(() => Promise.all(ids.map((id) => subject.run(id, size)))) };
  }
  const warmSize = Math.min(steps, warm);
  if (threads > 1) await round("warm", warmSize, warm / warmSize);
  else for (const index of range(warm / warmSize)) await round(`warm-${index}`, warmSize, 1);
  const { ids, ms } = await round("timed", steps, threads);
  for (const id of ids) await subject.check(id, steps);
  return { ms: ms / (steps * threads) };
}

export function folderBytes(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((path) => lstatSync(join(folder, path)));
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}

/** The most that this process has had resident, in bytes. */
export const peakMemory = () => process.resourceUsage().maxRSS * 1024;

/** `measure(size)` returns milliseconds. It is run at a small size first, so that compiling it is not counted. */
export async function timeWarm(size, measure) {
  await measure(Math.min(size, 100));
  return { ms: await measure(size) };
}
