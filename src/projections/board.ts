import { defined, type TaskRecord, type TaskStatus } from "../events/values.ts";
import { plain } from "./reducer.ts";
import type { Cue } from "./state.ts";

/**
 * A plan's tasks, kept so that a step costs the same in a plan of any size: they are split into pages,
 * of which a change copies one, and what is ready is counted as it changes. Records are frozen and
 * replaced whole, so views share them.
 */
export interface Board {
  size: number;
  pages: Page[];
  /** By order: the tasks that each needs, and the tasks that need it. Repair tasks have neither. */
  links: { readonly needs: readonly number[][]; readonly unlocks: readonly number[][] };
  counts: Record<TaskStatus, number>;
  doing: number[];
  /** The last few tasks that were done, oldest first. */
  latest: number[];
}

interface Page {
  tasks: TaskRecord[];
  /** How many dependencies each task still waits for. */
  unmet: number[];
  ready: number;
  cues: Record<number, Cue>;
}

const PAGE_SIZE = 64;
const LATEST = 3;

const pageOf = (board: Board, order: number): Page => board.pages[Math.floor(order / PAGE_SIZE)] as Page;

export function createBoard(tasks: readonly TaskRecord[]): Board {
  const orders = new Map(tasks.map((task) => [task.id, task.order]));
  const needs = tasks.map((task) => task.dependsOn.flatMap((id) => orders.get(id) ?? []));
  const unlocks = tasks.map((): number[] => []);
  for (const [order, needed] of needs.entries()) for (const each of needed) unlocks[each]?.push(order);

  const counts = { todo: 0, doing: 0, blocked: 0, done: 0, failed: 0, cancelled: 0 };
  const board: Board = { size: 0, pages: [], links: Object.freeze({ needs, unlocks }), counts, doing: [], latest: [] };
  for (const task of tasks) addTask(board, task);
  return board;
}

export function addTask(board: Board, task: TaskRecord): void {
  if (board.size % PAGE_SIZE === 0) board.pages.push({ tasks: [], unmet: [], ready: 0, cues: {} });
  const page = pageOf(board, board.size);
  const unmet = board.links.needs[board.size]?.length ?? 0;
  page.tasks.push(Object.freeze({ ...task, dependsOn: Object.freeze([...task.dependsOn]) }));
  page.unmet.push(unmet);
  if (unmet === 0) page.ready++;
  board.counts.todo++;
  board.size++;
}

export function moveTask(board: Board, order: number, status: TaskStatus, result?: string, error?: string): void {
  const page = pageOf(board, order);
  const slot = order % PAGE_SIZE;
  const task = page && plain(page.tasks[slot]);
  if (!task) return;
  page.tasks[slot] = Object.freeze(defined({ ...task, status, result, error }));
  board.counts[task.status]--;
  board.counts[status]++;

  if ((status === "todo" || task.status === "todo") && page.unmet[slot] === 0) page.ready += status === "todo" ? 1 : -1;
  if (status === "doing") board.doing = [...plain(board.doing), order];
  else if (task.status === "doing") board.doing = plain(board.doing).filter((each) => each !== order);
  if (status !== "done") return;

  board.latest = [...plain(board.latest).slice(1 - LATEST), order];
  for (const unlocked of plain(board.links).unlocks[order] ?? []) {
    const other = pageOf(board, unlocked);
    if (--(other.unmet[unlocked % PAGE_SIZE] as number) === 0) other.ready++;
  }
}

export function taskAt(board: Board, order: number): TaskRecord {
  return pageOf(board, order).tasks[order % PAGE_SIZE] as TaskRecord;
}

/** The first task that is to do and waits for nothing. */
export function firstReady(board: Board): TaskRecord | undefined {
  const page = board.pages.find((each) => each.ready > 0);
  return page?.tasks.find((task, slot) => task.status === "todo" && page.unmet[slot] === 0);
}

export function allTasks(board: Board): TaskRecord[] {
  return ([] as TaskRecord[]).concat(...board.pages.map((page) => page.tasks));
}

export function cueAt(board: Board, order: number): Cue | undefined {
  return pageOf(board, order).cues[order];
}

export function setCue(board: Board, order: number, cue: Cue | undefined): void {
  const cues = pageOf(board, order)?.cues ?? {};
  if (cue) cues[order] = cue;
  else if (order in cues) delete cues[order];
}
