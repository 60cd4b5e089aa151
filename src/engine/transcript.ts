import { firstEvent, lastEvent } from "../events/codec.ts";
import { wellFormed } from "../events/json.ts";
import { branchRanges } from "../projections/branch.ts";
import { History, type Message } from "../projections/history.ts";
import type { OpenTurn, State } from "../projections/state.ts";
import type { Journal } from "./journal.ts";
import type { Log, SizedCommit } from "./log.ts";

/** Every message on the branch that ends in `state`, as it was said. */
export async function fullHistory(log: Log, state: State): Promise<readonly Message[]> {
  const history = new History();
  await log.scan(branchRanges(state.ledger.rewinds, state.seq), (event) => history.add(event));
  return history.messages;
}

/** The history as a model sees it. It is read from the store once, and then kept up from commits. */
export class Transcript {
  readonly #journal: Journal;
  #history = new History(wellFormed);
  #seq = 0;
  #reading: Promise<void> | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** False when the commit does not continue what is held, so that this transcript is of no more use. */
  add(commit: SizedCommit, state: State): boolean {
    if (commit.events.some(({ type }) => type === "thread.rewound")) return false;
    if (this.#reading || firstEvent(commit).seq !== this.#seq + 1) return true;
    for (const event of commit.events) this.#history.add(event);
    this.#history.compact(state.compaction);
    this.#seq = lastEvent(commit).seq;
    return true;
  }

  /** What came before a turn, without its own prompt and the messages that still wait for theirs. */
  async before(turn: OpenTurn, { inbox, goal }: State): Promise<Message[]> {
    while (this.#seq < this.#journal.state.seq) {
      this.#reading ??= this.#read().finally(() => {
        this.#reading = undefined;
      });
      await this.#reading;
    }
    const own = turn.opening ? goal?.requestSeq : turn.message?.seq;
    return this.#history.before(turn.seq, [...inbox.map(({ seq }) => seq), ...(own === undefined ? [] : [own])]);
  }

  async #read(): Promise<void> {
    const { log, state } = this.#journal;
    const ranges = branchRanges(state.ledger.rewinds, state.seq)
      .map(({ first, last }) => ({ first: Math.max(first, this.#seq + 1), last }))
      .filter(({ first, last }) => first <= last);
    this.#history.compact(state.compaction);
    try {
      await log?.scan(ranges, (event) => this.#history.add(event));
      this.#seq = state.seq;
    } catch (error) {
      [this.#history, this.#seq] = [new History(wellFormed), 0];
      throw error;
    }
  }
}
