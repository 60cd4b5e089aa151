import { wordsOf } from "../events/command.ts";
import { clip, digest, hash, oneLine } from "../events/text.ts";
import { defined } from "../events/values.ts";
import { cueAt } from "./board.ts";
import { accountOf, openTurn, payerOf, subjectOf } from "./queries.ts";
import { kept, plus, type Reducers } from "./reducer.ts";
import { copyTurn } from "./spine.ts";
import type { Cue, OpenTurn, State } from "./state.ts";

const CALLS_KEPT = 12;
const INPUT_CHARS = 1500;
const NONE: readonly never[] = [];

/** Tells the turn that takes over what a broken one had done. */
export function brokenCue(turn: OpenTurn): Cue {
  return { kind: "broken", calls: [...turn.calls], callCount: turn.callCount };
}

function charge(state: State, payer: string | undefined, ms: number): void {
  const account = ms > 0 ? accountOf(state, payer) : undefined;
  if (account) account.spent.workMs += ms;
}

function closeTurn(state: State, turnId: string, endedAt: number | undefined): OpenTurn | undefined {
  const { turns } = state;
  const turn = openTurn(state, turnId);
  if (!turn) return undefined;
  state.turns = turns.toSpliced(turns.indexOf(turn), 1);
  charge(state, payerOf(turn), (endedAt ?? turn.heardAt) - turn.startedAt);
  return turn;
}

function closeCheck(state: State, endedAt: number | undefined): void {
  const { check } = state;
  if (check && endedAt !== undefined) charge(state, check.subjectId, endedAt - check.startedAt);
  state.check = undefined;
}

function closeQuestion(state: State, { questionId }: { questionId: string }): void {
  state.questions = state.questions.filter(({ id }) => id !== questionId);
}

function turnOver(state: State, { turnId, at }: { turnId: string; at: number }): void {
  closeTurn(state, turnId, at);
  state.breaks = 0;
}

function changeTurn(state: State, turn: OpenTurn | undefined, changes: Partial<OpenTurn>): void {
  if (turn) state.turns = state.turns.with(state.turns.indexOf(turn), Object.assign(copyTurn(turn), changes));
}

/** What is queued, asked and under way. These run last, so the other reducers still see what they close. */
export const workReducers: Reducers = {
  "input.received"(state, { command, attachments, meta, seq }) {
    state.input = { seq, text: wordsOf(command) ?? "", extras: kept(defined({ attachments, meta })) };
  },
  "message.queued"(state, { planning }) {
    if (state.input) state.inbox = plus(state.inbox, { ...state.input, planning });
    state.input = undefined;
  },
  "message.dropped"(state, { scope }) {
    state.inbox = scope === "all" ? [] : state.inbox.filter(({ planning }) => !planning);
  },

  "turn.ended": turnOver,
  "turn.failed": turnOver,
  "turn.aborted"(state, { turnId, cause, retry, at }) {
    const turn = closeTurn(state, turnId, cause === "crash" || cause === "branched" ? undefined : at);
    if (retry && turn?.message) state.inbox = [{ ...turn.message, cue: brokenCue(turn) }, ...state.inbox];
    if (cause !== "crash" && cause !== "close") state.breaks = 0;
  },
  "task.reported"(state, { turnId, outcome }) {
    changeTurn(state, openTurn(state, turnId), { outcome: { ...outcome } });
  },
  "goal.waiting"(state, { goalId }) {
    const turn = state.turns.find((each) => each.goalId === goalId);
    changeTurn(state, turn, { yielded: true });
  },

  "tool.called"(state, { turnId, callId, name, input, at }) {
    const turn = openTurn(state, turnId);
    if (!turn) return;
    const json = JSON.stringify(input) ?? "";
    const call = { id: callId, name, input: clip(json, INPUT_CHARS), digest: hash(json, hash(name)) };
    changeTurn(state, turn, { open: plus(turn.open, call), callCount: turn.callCount + 1, heardAt: at });
  },
  "tool.finished"(state, { turnId, callId, ok, output, fault, at }) {
    const turn = openTurn(state, turnId);
    const call = turn?.open.find(({ id }) => id === callId);
    if (!turn || !call) return;
    const ending = fault === "unknown" ? "outcome unknown" : ok ? "ok" : "failed";
    changeTurn(state, turn, {
      open: turn.open.filter((each) => each !== call),
      calls: plus(turn.calls.slice(1 - CALLS_KEPT), `${call.name} ${oneLine(call.input, 160)}: ${ending}`),
      trace: (turn.trace + digest(output, call.digest)) | 0,
      heardAt: fault === "unknown" ? turn.heardAt : at,
    });
  },
  "usage.spent"(state, { workId, account, usage, at }) {
    const spent = accountOf(state, account)?.spent;
    if (spent) {
      spent.tokens += (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
      spent.cost += usage.cost ?? 0;
    }
    changeTurn(state, openTurn(state, workId), { heardAt: at });
  },

  "check.started"(state, { checkId, subject, subjectId, at }) {
    state.check = { id: checkId, subject, subjectId, startedAt: at };
  },
  "check.ended"(state, { at }) {
    closeCheck(state, at);
    state.breaks = 0;
  },
  "check.failed"(state, { fault, detail, at }) {
    const subject = subjectOf(state);
    if (subject) subject.checkFault = { fault, detail };
    closeCheck(state, at);
    state.breaks = 0;
  },
  "check.aborted"(state, { cause, at }) {
    closeCheck(state, cause === "crash" || cause === "branched" ? undefined : at);
  },

  "restate.started"({ restating }, { restateId }) {
    if (restating) restating.running = restateId;
  },
  "restate.ended"(state) {
    if (state.restating) state.restating.running = undefined;
    state.breaks = 0;
  },
  "restate.aborted"({ restating }) {
    if (restating) restating.running = undefined;
  },

  "question.asked"(state, { questionId, text, options, turnId, owner, order }) {
    state.questions = plus(state.questions, { id: questionId, text, options: kept(options), owner, order });
    if (turnId) changeTurn(state, openTurn(state, turnId), { yielded: true });
  },
  "question.answered": closeQuestion,
  "question.closed": closeQuestion,

  "history.compacted"(state, { through }) {
    const waiting = [...state.turns.flatMap((turn) => turn.message ?? []), ...state.inbox];
    state.compaction = { through, spared: waiting.map(({ seq }) => seq).filter((seq) => seq <= through) };
  },
  "thread.interrupted"(state, { cause }) {
    if (cause === "crash") state.breaks++;
  },
};

/** Opens a turn. It runs first, as it notes the cue that the other reducers then clear. */
export const turnOpener: Reducers = {
  "turn.started"(state, { turnId, kind, prompt, opening, goalId, planId, order, seq, at }) {
    const [message] = prompt === undefined && !opening ? state.inbox : [];
    const cue = order === undefined || !state.plan ? undefined : cueAt(state.plan.board, order);
    const turn: OpenTurn = {
      id: turnId,
      kind,
      seq,
      goalId,
      planId,
      order,
      prompt: opening ? state.goal?.request : prompt,
      message,
      opening,
      reminded: cue?.kind === "reminder" || undefined,
      yielded: undefined,
      outcome: undefined,
      open: NONE,
      callCount: 0,
      calls: NONE,
      trace: 0,
      startedAt: at,
      heardAt: at,
    };
    if (message) state.inbox = state.inbox.slice(1);
    state.turns = plus(state.turns, turn);
  },
};
