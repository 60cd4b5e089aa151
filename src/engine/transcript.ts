import { firstEvent } from "../events/codec.ts";
import { wellFormed } from "../events/json.ts";
import type { LoggedEvent } from "../events/schemas.ts";
import { branchRanges } from "../projections/branch.ts";
import { History } from "../projections/history.ts";
import type { State } from "../projections/state.ts";
import type { Log, SizedCommit } from "./log.ts";

/** A user sees every message as it was said. A model sees what compaction has left, as well-formed Unicode. */
export type Audience = "user" | "model";

/** How many events before a compaction's end are read at first, to find the start of a turn that spans it. */
const MARGIN = 256;

/** The history of one branch of one log. It is read from the store once, and then kept up from commits. */
export class Transcript {
  /** The length of the commits that it was made from, as a measure of the memory that it holds. */
  size = 0;

  readonly #log: Log;
  readonly #audience: Audience;
  #history: History;
  #seq = 0;
  #reading: Promise<void> | undefined;
  /** Commits that came during a read. */
  #heard: [SizedCommit, State][] = [];

  constructor(log: Log, audience: Audience) {
    this.#log = log;
    this.#audience = audience;
    this.#history = this.#blank();
  }

  /** Takes each commit that continues the branch, with the state after it. */
  add(commit: SizedCommit, state: State): void {
    if (this.#reading) this.#heard.push([commit, state]);
    else if (firstEvent(commit).seq === this.#seq + 1) {
      for (const event of commit.events) this.#history.add(event);
      this.#compact(state);
      this.#seq = state.seq;
      this.size += commit.size;
    }
  }

  /** The history at `state`, or later on its branch. */
  async reach(state: State): Promise<History> {
    while (this.#seq < state.seq) {
      this.#reading ??= this.#read(state).finally(() => {
        this.#reading = undefined;
        for (const [commit, after] of this.#heard.splice(0)) this.add(commit, after);
      });
      await this.#reading;
    }
    return this.#history;
  }

  async #read(state: State): Promise<void> {
    try {
      if (this.#seq === 0 && this.#audience === "model" && state.compaction) {
        await this.#readUncompacted(state, state.compaction);
      } else await this.#scan(state, this.#seq + 1);
      this.#seq = state.seq;
    } catch (error) {
      this.#forget();
      throw error;
    }
  }

  /** Leaves unread what the summary covers, so that a compacted thread of any length is as quick to take up. */
  async #readUncompacted(state: State, { through, spared }: NonNullable<State["compaction"]>): Promise<void> {
    const needed = [...spared, ...state.turns.map(({ seq }) => seq)].reduce((a, b) => Math.min(a, b), through);
    for (let margin = MARGIN; ; margin *= 8) {
      const started = new Set<string>();
      let whole = true;
      await this.#scan(state, needed - margin, (event) => {
        if (event.type === "turn.started") started.add(event.turnId);
        else if (event.seq > through && "turnId" in event && event.turnId) whole &&= started.has(event.turnId);
      });
      if (whole || needed <= margin) return;
      this.#forget();
    }
  }

  async #scan(state: State, from: number, notice?: (event: LoggedEvent) => void): Promise<void> {
    const ranges = branchRanges(state.ledger.rewinds, state.seq)
      .map(({ first, last }) => ({ first: Math.max(first, from), last }))
      .filter(({ first, last }) => first <= last);
    this.#compact(state);
    this.size += await this.#log.scan(ranges, (event) => {
      notice?.(event);
      this.#history.add(event);
    });
  }

  #compact({ compaction }: State): void {
    if (this.#audience === "model") this.#history.compact(compaction);
  }

  #blank(): History {
    return new History(this.#audience === "model" ? wellFormed : undefined);
  }

  #forget(): void {
    this.#history = this.#blank();
    this.#seq = this.size = 0;
  }
}
