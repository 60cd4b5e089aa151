import type { TaskRecord, TaskStatus } from "../events/values.ts";
import { plain, plus } from "./reducer.ts";
import type { Cue } from "./state.ts";

/**
 * A plan's tasks, kept so that a step costs the same in a plan of any size: they are split into pages,
 * of which a change copies one, and what is ready is counted as it changes. Records are frozen and
 * replaced whole, so views share them.
 */
export interface Board {
  size: number;
  pages: readonly Page[];
  /** By order: the tasks that each needs, and the tasks that need it. Repair tasks have neither. */
  links: { readonly needs: readonly number[][]; readonly unlocks: readonly number[][] };
  counts: Record<TaskStatus, number>;
  doing: readonly number[];
  /** The last few tasks that were done, oldest first. */
  latest: readonly number[];
}

interface Page {
  readonly tasks: readonly TaskRecord[];
  /** How many dependencies each task still waits for. */
  readonly unmet: readonly number[];
  readonly ready: number;
  readonly cues: Readonly<Record<number, Cue | undefined>>;
}

const PAGE_SIZE = 64;
const LATEST = 3;

const pageOf = (board: Board, order: number): Page => board.pages[Math.floor(order / PAGE_SIZE)] as Page;

function putPage(board: Board, order: number, page: Page): void {
  const pages = plain(board.pages).slice();
  pages[Math.floor(order / PAGE_SIZE)] = page;
  board.pages = pages;
}

function frozen({ id, title, description, status, order, dependsOn }: TaskRecord): TaskRecord {
  return Object.freeze({ id, title, description, status, order, dependsOn: Object.freeze([...dependsOn]) });
}

export function createBoard(tasks: readonly TaskRecord[]): Board {
  const orders = new Map(tasks.map((task) => [task.id, task.order]));
  const needs = tasks.map((task) => task.dependsOn.flatMap((id) => orders.get(id) ?? []));
  const unlocks = tasks.map((): number[] => []);
  for (const [order, needed] of needs.entries()) for (const each of needed) unlocks[each]?.push(order);

  const pages: Page[] = [];
  for (let first = 0; first < tasks.length; first += PAGE_SIZE) {
    const unmet = needs.slice(first, first + PAGE_SIZE).map(({ length }) => length);
    const ready = unmet.filter((count) => count === 0).length;
    pages.push({ tasks: tasks.slice(first, first + PAGE_SIZE).map(frozen), unmet, ready, cues: {} });
  }
  const counts = { todo: tasks.length, doing: 0, blocked: 0, done: 0, failed: 0, cancelled: 0 };
  return { size: tasks.length, pages, links: { needs, unlocks }, counts, doing: [], latest: [] };
}

/** Adds a task that needs no other. */
export function addTask(board: Board, task: TaskRecord): void {
  const { tasks = [], unmet = [], ready = 0, cues = {} } = plain(pageOf(board, board.size)) ?? {};
  putPage(board, board.size, { tasks: plus(tasks, frozen(task)), unmet: plus(unmet, 0), ready: ready + 1, cues });
  board.counts.todo++;
  board.size++;
}

export function moveTask(board: Board, order: number, status: TaskStatus, result?: string, error?: string): void {
  if (order >= board.size) return;
  const { tasks, unmet, ready, cues } = plain(pageOf(board, order));
  const slot = order % PAGE_SIZE;
  const { id, title, description, status: was, dependsOn } = tasks[slot] as TaskRecord;
  const task: TaskRecord = { id, title, description, status, order, dependsOn };
  if (result !== undefined) task.result = result;
  if (error !== undefined) task.error = error;

  const readier = unmet[slot] === 0 ? Number(status === "todo") - Number(was === "todo") : 0;
  putPage(board, order, { tasks: tasks.with(slot, Object.freeze(task)), unmet, ready: ready + readier, cues });
  board.counts[was]--;
  board.counts[status]++;
  if (status === "doing") board.doing = plus(board.doing, order);
  else if (was === "doing") board.doing = board.doing.filter((each) => each !== order);
  if (status !== "done") return;

  board.latest = plus(board.latest.slice(1 - LATEST), order);
  for (const unlocked of board.links.unlocks[order] ?? []) meetNeed(board, unlocked);
}

function meetNeed(board: Board, order: number): void {
  const { tasks, unmet, ready, cues } = plain(pageOf(board, order));
  const left = (unmet[order % PAGE_SIZE] as number) - 1;
  putPage(board, order, { tasks, unmet: unmet.with(order % PAGE_SIZE, left), ready: ready + Number(left === 0), cues });
}

export function taskAt(board: Board, order: number): TaskRecord {
  return pageOf(board, order).tasks[order % PAGE_SIZE] as TaskRecord;
}

/** The first task that is to do and waits for nothing. */
export function firstReady(board: Board): TaskRecord | undefined {
  const page = board.pages.find(({ ready }) => ready > 0);
  return page?.tasks.find(({ status }, slot) => page.unmet[slot] === 0 && status === "todo");
}

export function allTasks(board: Board): TaskRecord[] {
  return ([] as TaskRecord[]).concat(...board.pages.map((page) => page.tasks));
}

export function cueAt(board: Board, order: number): Cue | undefined {
  return pageOf(board, order)?.cues[order];
}

export function setCue(board: Board, order: number, cue: Cue | undefined): void {
  if (order >= board.size || (!cue && !cueAt(board, order))) return;
  const page = plain(pageOf(board, order));
  putPage(board, order, { ...page, cues: { ...page.cues, [order]: cue } });
}
