import { lastEvent } from "../events/codec.ts";
import { initialState, type State } from "../projections/state.ts";
import { newsActions } from "./actions.ts";
import { Feed } from "./feed.ts";
import { checkSeq, checkThreadId } from "./input.ts";
import type { Listener } from "./journal.ts";
import { type Log, wasDeleted } from "./log.ts";
import { usageSince } from "./run.ts";
import type { StreamEvent } from "./stream-event.ts";
import type { Threads } from "./threads.ts";

export interface WatchOptions {
  /** Default 0: from the start. */
  after?: number;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
}

/**
 * A thread's events after `after`, and then each new one, until `signal`, the thread's deletion or the
 * engine's close. `live` adds what a run would: text, actions, and a `done` each time the thread comes to rest.
 */
export async function* watch(
  threads: Threads,
  threadId: string,
  options: WatchOptions,
  live: boolean,
): AsyncGenerator<StreamEvent> {
  const { after = 0, signal } = options;
  checkThreadId(threadId);
  checkSeq("after", after);
  const { thread, release } = threads.hold(threadId);
  const { journal } = thread;
  const feed = new Feed();
  const end = (): void => feed.end();
  let rested = initialState(threadId);

  const noteRest = (state: State): void => {
    if (!live || !thread.atRest) return;
    feed.add({ type: "done", usage: usageSince(rested.ledger.usage, state.ledger.usage) });
    rested = state;
  };
  const listener: Listener = {
    commit(commit, state) {
      if (lastEvent(commit).seq <= after) return;
      feed.addCommit(commit, journal.log as Log);
      if (live) for (const action of newsActions(commit.events, state)) feed.add(action);
      noteRest(state);
    },
    text: live ? (turnId, delta) => feed.addText(turnId, delta) : undefined,
    deleted: end,
  };

  try {
    await journal.refresh();
    const { log, state } = journal;
    rested = state;
    if (log && state.seq > after) {
      feed.addStretch({ first: after + 1, last: state.seq }, log);
      noteRest(state);
    }
    journal.listeners.add(listener);
    threads.closers.add(end);
    signal?.addEventListener("abort", end);
    if (signal?.aborted || threads.closed) end();

    for await (const event of feed.read(() => thread.attend())) {
      if (signal?.aborted) return;
      if (!("seq" in event) || event.seq > after) yield event;
    }
  } catch (error) {
    // Reading the log back fails once the thread is deleted or the store closed, and either just ends a watch.
    if (!threads.closed && !wasDeleted(error)) throw error;
  } finally {
    signal?.removeEventListener("abort", end);
    threads.closers.delete(end);
    journal.listeners.delete(listener);
    release();
  }
}
