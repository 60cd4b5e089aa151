import { setImmediate as tick } from "node:timers/promises";
import type { Clock } from "../engine/ports.ts";

/** A clock that moves only when told to. Give the same one to `createEngine` and `memoryStore`. */
export interface VirtualClock extends Clock {
  /** Moves time on, firing each timer at its own moment and letting what it starts run. */
  advance(ms: number): Promise<void>;
  /** Resolves once all that waits for neither time nor I/O has run. */
  settle(): Promise<void>;
  /** How many timers are set. */
  readonly timers: number;
}

export interface VirtualClockOptions {
  /** Epoch milliseconds. Default: the start of 2030, UTC. */
  start?: number;
  /** Real work, such as a database's, that must end before time moves. Undefined when there is none. */
  busy?(): Promise<unknown> | undefined;
}

/** An engine that never has to wait still lets the event loop turn, once in so many steps. */
const STEPS_PER_TICK = 256;

export function virtualClock({ start = Date.UTC(2030, 0), busy }: VirtualClockOptions = {}): VirtualClock {
  /** Soonest first, and in the order of setting among equals. */
  const timers: { at: number; fire(): void }[] = [];
  let now = start;
  let steps = 0;
  let paused = 0;

  async function settle(): Promise<void> {
    for (;;) {
      await tick();
      const work = busy?.();
      if (work) await work;
      else if (paused === 0) return;
    }
  }

  return {
    now: () => now,

    timer(ms, fire) {
      const timer = { at: now + Math.max(0, ms), fire };
      timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
      return () => {
        const index = timers.indexOf(timer);
        if (index >= 0) timers.splice(index, 1);
      };
    },

    pace() {
      if (++steps % STEPS_PER_TICK !== 0) return undefined;
      paused++;
      return tick().then(() => void paused--);
    },

    async advance(ms) {
      const end = now + ms;
      await settle();
      for (let timer = timers[0]; timer && timer.at <= end; timer = timers[0]) {
        timers.shift();
        now = Math.max(now, timer.at);
        timer.fire();
        await settle();
      }
      now = Math.max(now, end);
    },

    settle,

    get timers() {
      return timers.length;
    },
  };
}
