import { count, duration, goal, megabytes, rounded, times } from "../harness/figures.js";
import { job } from "../harness/job.js";
import { STORES } from "./stores.js";

const SIZES = { tasks: [100, 1000, 10_000], turns: [100, 1000, 10_000, 100_000] };
const MEMORY = 200e6;
const EVENTS_A_SECOND = 500_000;

export const growth = {
  title: "A step's cost as the thread grows",
  note: "Time for one step, over the whole plan or goal, after 3,000 untimed steps. A plan has 10,000 tasks at most.",
  columns: ["work", ...SIZES.turns.map(count), "largest ÷ 1,000", "goal"],
  rows: ["memory", "file-process"].flatMap((store) =>
    Object.entries(SIZES).map(([work, sizes]) => ({
      name: `growth-${store}-${work}`,
      label: `${STORES[store]}, ${work}`,
      jobs: sizes.map((steps) => job("goalpost.steps", { store, work, steps, warm: 3000 }, { large: steps > 10_000 })),
      cells(...results) {
        const ratio = results.at(-1).ms / results[1].ms;
        const cells = SIZES.turns.map((_, index) => results[index] && duration(results[index].ms));
        return [...cells, times(ratio), goal("at most 1.5×", ratio <= 1.5)];
      },
    })),
  ),
};

const from = "file-process";
const million = job("long-thread.write", { store: from, events: 1_000_000 });

export const longThread = {
  title: "A thread of a million events",
  note: `A driven goal with 200-byte replies, opened by a new process. Replay reads, checks and folds the whole log, with no
snapshot. Memory is the process's peak resident size.`,
  columns: ["store", "state", "goal", "replay, events a second", "goal", "replay memory", "goal"],
  rows: [
    ...[from, "sqlite-process", "postgres"].map((store) => {
      const on = store === from ? million : job("long-thread.copy", { store, from }, { on: million });
      return {
        name: `million-${store}`,
        label: STORES[store],
        jobs: [
          job("long-thread.state", { store }, { on }),
          job("long-thread.replayStored", { store }, { on, large: true }),
        ],
        cells: ({ ms }, { perSecond, bytes }) => [
          duration(ms),
          goal("50 ms", ms < 50),
          ...rate(perSecond),
          megabytes(bytes),
          goal(megabytes(MEMORY), bytes < MEMORY),
        ],
      };
    }),
    {
      name: "million-fold",
      label: "none: the fold alone",
      jobs: [job("long-thread.fold", { store: from }, { on: million, large: true })],
      cells: ({ perSecond }) => ["", "", ...rate(perSecond)],
    },
  ],
};

function rate(perSecond) {
  return [rounded(perSecond), goal(count(EVENTS_A_SECOND), perSecond >= EVENTS_A_SECOND)];
}

export const finished = {
  title: "Ten thousand finished threads",
  note: "What one engine holds once 2,500 one-turn goals have finished, and once 10,000 have. Memory is the heap and buffers, after a collection.",
  columns: ["store", "memory", "open files", "goal"],
  rows: ["file-process", "sqlite-process", "postgres"].map((store) => ({
    name: `finished-${store}`,
    label: STORES[store],
    jobs: [job("many-threads.finished", { store, early: 2500, threads: 10_000 }, { large: true })],
    cells: ({ bytesBefore, bytes, filesBefore, files }) => [
      `${megabytes(bytesBefore)}, then ${megabytes(bytes)}`,
      `${filesBefore}, then ${files}`,
      goal("flat, within 10%", bytes <= bytesBefore * 1.1 && files <= filesBefore * 1.1),
    ],
  })),
};

export const atOnce = {
  title: "A thousand threads at once",
  note: "Each is a goal of five turns, and all start in the same instant. Memory is the process's peak resident size.",
  columns: ["store", "a turn", "memory", "goal", "event loop's p99 delay", "goal", "longest delay"],
  rows: ["memory", "file-power", "sqlite-power", "postgres"].map((store) => ({
    name: `at-once-${store}`,
    label: STORES[store],
    jobs: [job("many-threads.atOnce", { store, threads: 1000, steps: 5 })],
    cells: ({ ms, bytes, p99, longest }) => [
      duration(ms),
      megabytes(bytes),
      goal(megabytes(MEMORY), bytes < MEMORY),
      duration(p99),
      goal("20 ms", p99 < 20),
      duration(longest),
    ],
  })),
};

export const installed = {
  title: "Installed size",
  note: "The packed tarball installed into an empty project, with no optional peer.",
  columns: ["what", "size", "goal"],
  rows: [
    {
      name: "installed",
      label: "goalpost and its dependencies",
      jobs: [job("install.size", {}, { large: true })],
      cells: ({ bytes }) => [megabytes(bytes), goal("10 MB", bytes < 10e6)],
    },
  ],
};
