// Usage: npm run test:lifecycles -- [runs] [first seed]
import { checkLifecycles, simulate } from "../../src/entries/testing.ts";

const [runs = 100_000, first = 1] = process.argv.slice(2).map(Number);
const counts = new Map();
let [events, failures] = [0, 0];

for (let done = 1; done <= runs; done++) {
  const seed = first + done - 1;
  const { logs, violations } = await simulate(seed);
  for (const { type } of logs.t?.flatMap((commit) => commit.events) ?? []) {
    counts.set(type, (counts.get(type) ?? 0) + 1);
    events++;
  }
  if (violations.length > 0 && ++failures <= 10)
    await checkLifecycles(undefined, { seed, runs: 1 }).catch(console.error);
  if (done % 10_000 === 0) console.log(`${done} lifecycles, ${failures} failed`);
}

const cpu = Math.round((process.cpuUsage().user + process.cpuUsage().system) / 1e6);
console.log(Object.fromEntries([...counts].sort()));
console.log(
  `${runs} lifecycles from seed ${first}: ${failures} failed. ${events} events of ${counts.size} types, ${cpu} s of CPU.`,
);
process.exitCode = failures > 0 ? 1 : 0;
