import type { Thread } from "./thread.ts";

const ROOM = { threads: 200, characters: 64 * 1024 * 1024 };

/** Threads that stay open with nobody using them. The least recently used go first, and the latest always stays. */
export class IdleThreads {
  readonly #entries = new Map<string, { thread: Thread; size: number }>();
  #size = 0;

  keep(thread: Thread): void {
    const { size } = thread;
    for (const threadId of this.#entries.keys()) {
      if (this.#entries.size < ROOM.threads && this.#size + size <= ROOM.characters) break;
      this.take(threadId);
    }
    this.#entries.set(thread.journal.threadId, { thread, size });
    this.#size += size;
  }

  take(threadId: string): Thread | undefined {
    const entry = this.#entries.get(threadId);
    this.#entries.delete(threadId);
    this.#size -= entry?.size ?? 0;
    return entry?.thread;
  }

  takeAll(): Thread[] {
    return [...this.#entries.keys()].flatMap((threadId) => this.take(threadId) ?? []);
  }
}
