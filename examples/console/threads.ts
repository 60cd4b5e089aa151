import type { Engine, ThreadSummary } from "goalpost";

export const newThreadId = (): string => crypto.randomUUID().slice(0, 13);

/** Newest first. A damaged log is a `fault`, and hides no other thread. */
export async function recentThreads(engine: Engine): Promise<{ threads: ThreadSummary[]; fault: unknown }> {
  const threads: ThreadSummary[] = [];
  let fault: unknown;
  try {
    for await (const thread of engine.threads()) threads.push(thread);
  } catch (error) {
    fault = error;
  }
  return { threads: threads.sort((a, b) => b.updatedAt - a.updatedAt), fault };
}
