import { wordsOf } from "../events/command.ts";
import { clip, digest, hash, oneLine } from "../events/text.ts";
import { defined } from "../events/values.ts";
import { cueAt } from "./board.ts";
import { accountOf, openTurn, payerOf, subjectOf } from "./queries.ts";
import { kept, plain, type Reducers } from "./reducer.ts";
import type { Cue, OpenTurn, State } from "./state.ts";

const CALLS_KEPT = 12;
const INPUT_CHARS = 1500;

/** Tells the turn that takes over what a broken one had done. */
export function brokenCue(turn: OpenTurn): Cue {
  return { kind: "broken", calls: [...plain(turn.calls)], callCount: turn.callCount };
}

function charge(state: State, payer: string | undefined, ms: number): void {
  const account = ms > 0 ? accountOf(state, payer) : undefined;
  if (account) account.spent.workMs += ms;
}

function closeTurn(state: State, turnId: string, endedAt: number | undefined): OpenTurn | undefined {
  const turns = plain(state.turns);
  const turn = turns.find(({ id }) => id === turnId);
  if (!turn) return undefined;
  state.turns = turns.filter((each) => each !== turn);
  charge(state, payerOf(turn), (endedAt ?? turn.heardAt) - turn.startedAt);
  return turn;
}

function closeCheck(state: State, endedAt: number | undefined): void {
  const check = plain(state.check);
  if (check && endedAt !== undefined) charge(state, check.subjectId, endedAt - check.startedAt);
  state.check = undefined;
}

function closeQuestion(state: State, { questionId }: { questionId: string }): void {
  state.questions = plain(state.questions).filter(({ id }) => id !== questionId);
}

function turnOver(state: State, { turnId, at }: { turnId: string; at: number }): void {
  closeTurn(state, turnId, at);
  state.breaks = 0;
}

function yieldTurn(turn: OpenTurn | undefined): void {
  if (turn) turn.yielded = true;
}

/** What is queued, asked and under way. These run last, so the other reducers still see what they close. */
export const workReducers: Reducers = {
  "input.received"(state, { command, attachments, meta, seq }) {
    state.input = { seq, text: wordsOf(command) ?? "", extras: kept(defined({ attachments, meta })) };
  },
  "message.queued"(state, { planning }) {
    if (state.input) state.inbox.push({ ...plain(state.input), planning });
    state.input = undefined;
  },
  "message.dropped"(state, { scope }) {
    state.inbox = scope === "all" ? [] : plain(state.inbox).filter(({ planning }) => !planning);
  },

  "turn.ended": turnOver,
  "turn.failed": turnOver,
  "turn.aborted"(state, { turnId, cause, retry, at }) {
    const turn = closeTurn(state, turnId, cause === "crash" || cause === "branched" ? undefined : at);
    if (retry && turn?.message) state.inbox.unshift({ ...turn.message, cue: brokenCue(turn) });
    if (cause !== "crash" && cause !== "close") state.breaks = 0;
  },
  "task.reported"(state, { turnId, outcome }) {
    const turn = openTurn(state, turnId);
    if (turn) turn.outcome = kept(outcome);
  },
  "goal.waiting"(state, { goalId }) {
    yieldTurn(state.turns.find((turn) => turn.goalId === goalId));
  },

  "tool.called"(state, { turnId, callId, name, input, at }) {
    const turn = openTurn(state, turnId);
    if (!turn) return;
    const json = JSON.stringify(input) ?? "";
    turn.open.push({ id: callId, name, input: clip(json, INPUT_CHARS), digest: hash(json, hash(name)) });
    turn.callCount++;
    turn.heardAt = at;
  },
  "tool.finished"(state, { turnId, callId, ok, output, fault, at }) {
    const turn = openTurn(state, turnId);
    const open = turn ? plain(turn.open) : [];
    const call = open.find(({ id }) => id === callId);
    if (!turn || !call) return;
    const ending = fault === "unknown" ? "outcome unknown" : ok ? "ok" : "failed";
    turn.open = open.filter((each) => each !== call);
    turn.calls = [...plain(turn.calls).slice(1 - CALLS_KEPT), `${call.name} ${oneLine(call.input, 160)}: ${ending}`];
    turn.trace = (turn.trace + digest(output, call.digest)) | 0;
    if (fault !== "unknown") turn.heardAt = at;
  },
  "usage.spent"(state, { workId, account, usage, at }) {
    const spent = accountOf(state, account)?.spent;
    if (spent) {
      spent.tokens += (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
      spent.cost += usage.cost ?? 0;
    }
    const turn = openTurn(state, workId);
    if (turn) turn.heardAt = at;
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
    state.questions.push({ id: questionId, text, options: kept(options), owner, order });
    if (turnId) yieldTurn(openTurn(state, turnId));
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
    const turn: OpenTurn = {
      id: turnId,
      kind,
      seq,
      goalId,
      planId,
      order,
      prompt: opening ? state.goal?.request : prompt,
      opening,
      open: [],
      callCount: 0,
      calls: [],
      trace: 0,
      startedAt: at,
      heardAt: at,
    };
    if (turn.prompt === undefined) [turn.message, ...state.inbox] = plain(state.inbox);
    else if (order !== undefined && state.plan && cueAt(state.plan.board, order)?.kind === "reminder") {
      turn.reminded = true;
    }
    state.turns = [...plain(state.turns), turn];
  },
};
