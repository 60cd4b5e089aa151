import { wordsOf } from "../events/command.ts";
import { clip, hanging, oneLine } from "../events/text.ts";
import { openTurn } from "./queries.ts";
import { plus, type Reducers } from "./reducer.ts";
import type { State } from "./state.ts";

/**
 * The bounded window on the past that a checker is shown. It has two generations, so that adding to it
 * costs nothing more when it is full: a full `newer` becomes `older`, and the old `older` is counted and dropped.
 */
export interface Recent {
  older: readonly Entry[];
  newer: readonly Entry[];
  newerChars: number;
  dropped: number;
  droppedFailures: number;
  /** The user's last few messages, which outlast the window. */
  said: readonly Entry[];
}

interface Entry {
  readonly seq: number;
  readonly label: string;
  readonly text: string;
  readonly failed?: true;
  /** Shown only to checks of this goal or plan. */
  readonly subjectId?: string;
}

const GENERATION = { chars: 20_000, entries: 40 };
const CHARS = { user: 2000, reply: 6000, output: 2500, reason: 1000 };
const SAID = 4;

export function emptyRecent(): Recent {
  return { older: [], newer: [], newerChars: 0, dropped: 0, droppedFailures: 0, said: [] };
}

function add({ recent }: State, entry: Entry): void {
  if (recent.newerChars >= GENERATION.chars || recent.newer.length >= GENERATION.entries) {
    const { older } = recent;
    recent.dropped += older.length;
    recent.droppedFailures += older.filter(({ failed }) => failed).length;
    recent.older = recent.newer;
    recent.newer = [];
    recent.newerChars = 0;
  }
  recent.newer = plus(recent.newer, entry);
  recent.newerChars += entry.text.length;
}

export const evidenceReducers: Reducers = {
  "input.received"(state, { command, seq }) {
    const words = wordsOf(command);
    if (words === undefined) return;
    const label = command.type === "goal.set" ? "user sets a new goal" : "user";
    const entry = { seq, label, text: clip(words, CHARS.user) };
    add(state, entry);
    state.recent.said = plus(state.recent.said.slice(1 - SAID), entry);
  },
  "tool.finished"(state, { turnId, callId, ok, output, seq }) {
    const call = openTurn(state, turnId)?.open.find(({ id }) => id === callId);
    if (!call) return;
    const label = `tool ${JSON.stringify(oneLine(call.name, 80))} ${ok ? "succeeded" : "FAILED"}`;
    const text = `input: ${call.input}\nresult: ${clip(output, CHARS.output)}`;
    add(state, ok ? { seq, label, text } : { seq, label, text, failed: true });
  },
  "turn.ended"(state, { text, task, seq }) {
    if (text) add(state, { seq, label: "agent says", text: clip(text, CHARS.reply) });
    if (task?.note)
      add(state, { seq, label: `agent says its task is ${task.status}`, text: clip(task.note, CHARS.reply) });
  },
  "turn.failed"(state, { error, seq }) {
    add(state, { seq, label: "turn FAILED", text: clip(error, CHARS.reason) });
  },
  "check.ended"(state, { verdict, seq }) {
    const subjectId = state.check?.subjectId;
    add(state, {
      seq,
      label: `earlier check: ${verdict.outcome}`,
      text: clip(verdict.reason, CHARS.reason),
      subjectId,
    });
  },
};

/** What a check of the goal or plan `subjectId` is shown, oldest first. Only our own labels start a line. */
export function evidence({ recent }: State, subjectId: string): string {
  const window = [...recent.older, ...recent.newer];
  const start = window[0]?.seq ?? 0;
  const show = ({ label, text }: Entry): string => `[${label}] ${hanging(text)}`;
  const lines = recent.said.filter(({ seq }) => seq < start).map(show);
  if (recent.dropped > 0) {
    lines.push(
      `[… ${recent.dropped} earlier entries left out, among them ${recent.droppedFailures} failed tool calls …]`,
    );
  }
  for (const entry of window) if ((entry.subjectId ?? subjectId) === subjectId) lines.push(show(entry));
  return lines.join("\n").toWellFormed();
}
