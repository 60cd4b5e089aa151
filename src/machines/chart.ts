import { type AnyStateMachine, type EventFromLogic, transition } from "xstate";

/** One arrow of a machine. */
export interface Edge<Status extends string = string> {
  from: Status;
  to: Status;
  trigger: string;
  guard?: string;
}

/** Every arrow of a machine, for diagrams and for checking a log against it. */
export function edges(machine: AnyStateMachine): Edge[] {
  return Object.entries(machine.states).flatMap(([from, node]) =>
    [...node.transitions.values()].flat().map(({ target, eventType, guard }) => ({
      from,
      to: target?.[0]?.key ?? from,
      trigger: eventType,
      ...(typeof guard === "string" && { guard }),
    })),
  );
}

/** The answers that a machine has given, filed under the status and then each name and value in the trigger. */
interface Memo<Status> {
  under: Map<unknown, Memo<Status>>;
  answer: { to: Status | undefined } | undefined;
}

function memoUnder<Status>({ under }: Memo<Status>, key: unknown): Memo<Status> {
  const memo = under.get(key);
  if (memo) return memo;
  const blank = { under: new Map(), answer: undefined };
  under.set(key, blank);
  return blank;
}

/**
 * Asks a machine where a trigger leads; undefined means that it does not apply. Guards read only the
 * trigger's few facts, so each question is put to XState once.
 */
export function stepper<Status extends string, Machine extends AnyStateMachine>(machine: Machine) {
  const root: Memo<Status> = { under: new Map(), answer: undefined };

  function ask(from: Status, trigger: EventFromLogic<Machine>): Status | undefined {
    const snapshot = machine.resolveState({ value: from, context: {} });
    // `transition` ignores a trigger that it cannot take, so ask first.
    return snapshot.can(trigger) ? transition<AnyStateMachine>(machine, snapshot, trigger)[0].value : undefined;
  }

  return (from: Status, trigger: EventFromLogic<Machine>): Status | undefined => {
    let memo = memoUnder(root, from);
    for (const name in trigger) memo = memoUnder(memoUnder(memo, name), trigger[name]);
    memo.answer ??= { to: ask(from, trigger) };
    return memo.answer.to;
  };
}
