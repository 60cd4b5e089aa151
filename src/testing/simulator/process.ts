import { createEngine, type Engine } from "../../engine/engine.ts";
import type { EngineOptions } from "../../engine/options.ts";
import type { Clock } from "../../engine/ports.ts";
import type { Store } from "../../engine/store.ts";
import { type Fault, type FaultyStore, faultyStore } from "../faulty-store.ts";

export interface ProcessOptions {
  /** Starts each of its ids. */
  name: string;
  store: Store;
  clock: Clock;
  engine(process: Process): Omit<EngineOptions, "store">;
  onFault(fault: Fault): void;
  onError(error: unknown): void;
  onDeath(process: Process): void;
}

/** One engine with its own connection and timers, all of which a crash takes away. */
export class Process {
  readonly name: string;
  readonly engine: Engine;
  readonly store: FaultyStore;
  /** What it was asked to do, and has not finished. */
  readonly unfinished = new Set<{ what: string }>();
  dead = false;

  readonly #options: ProcessOptions;
  readonly #timers = new Set<() => void>();

  constructor(options: ProcessOptions) {
    const { name, store, clock, onFault, onError } = options;
    let ids = 0;
    this.#options = options;
    this.name = name;
    this.store = faultyStore(store, {
      onFault: (fault) => {
        onFault(fault);
        if (fault.effect === "crash") this.crash();
      },
    });
    this.engine = createEngine({
      ...options.engine(this),
      store: this.store,
      clock: { now: clock.now, pace: clock.pace, timer: (ms, fire) => this.#timer(ms, fire) },
      newId: () => `${name}${ids++}`,
      onError,
    });
  }

  get timers(): number {
    return this.#timers.size;
  }

  /** Starts something on the engine without waiting for it, and sees that it ends. */
  ask(what: string, work: (engine: Engine) => PromiseLike<unknown>): void {
    const entry = { what };
    this.unfinished.add(entry);
    Promise.resolve(work(this.engine))
      .catch(this.#options.onError)
      .finally(() => this.unfinished.delete(entry));
  }

  crash(): void {
    if (this.dead) return;
    this.dead = true;
    for (const cancel of this.#timers) cancel();
    this.unfinished.clear();
    this.store.crash();
    this.#options.onDeath(this);
  }

  #timer(ms: number, fire: () => void): () => void {
    if (this.dead) return () => {};
    const stop = this.#options.clock.timer(ms, () => {
      this.#timers.delete(cancel);
      fire();
    });
    const cancel = (): void => {
      this.#timers.delete(cancel);
      stop();
    };
    this.#timers.add(cancel);
    return cancel;
  }
}
