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

/**
 * Asks a machine where a trigger leads; undefined means that it does not apply. Guards read only the
 * trigger's few facts, so each question is put to XState once.
 */
export function stepper<Status extends string, Machine extends AnyStateMachine>(machine: Machine) {
  const answers = new Map<string, Status | undefined>();
  return (from: Status, trigger: EventFromLogic<Machine>): Status | undefined => {
    const key = from + JSON.stringify(trigger);
    if (!answers.has(key)) {
      const snapshot = machine.resolveState({ value: from, context: {} });
      // `transition` ignores a trigger that it cannot take, so ask first.
      const to = snapshot.can(trigger) ? transition<AnyStateMachine>(machine, snapshot, trigger)[0].value : undefined;
      answers.set(key, to);
    }
    return answers.get(key);
  };
}
