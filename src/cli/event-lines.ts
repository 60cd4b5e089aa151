import type { LoggedEvent } from "../events/schemas.ts";
import { summarize, toneOf } from "../replay/summary.ts";
import { room, timestamp } from "./layout.ts";
import { dim, type Line, type Style, styled } from "./terminal.ts";

const TYPE_WIDTH = "approval.requested".length;
const TONES = { user: "cyan", bad: "red", good: "green", plain: undefined } as const;
/** Bookkeeping, which the eye should pass over. */
const QUIET = new Set(["usage.spent", "message.queued", "check.started", "restate.started", "restate.requested"]);

/** `seq`, time of day, type and summary. `width` is the room for the `seq`. */
export function eventLine(event: LoggedEvent, width: number): Line {
  const quiet = QUIET.has(event.type);
  const style: Style | undefined = quiet ? "dim" : TONES[toneOf(event)];
  return [
    dim(`${`#${event.seq}`.padStart(width)}  ${timestamp(event.at).slice(-8)}  `),
    styled(style ?? (event.type === "turn.started" ? "bold" : undefined), event.type.padEnd(TYPE_WIDTH)),
    "  ",
    styled(quiet ? "dim" : undefined, summarize(event, room(width + TYPE_WIDTH + 14))),
  ];
}

export const seqWidth = (seq: number): number => String(seq).length + 1;

/** A few events in order, with an arrow at the one whose `seq` is `marked`. */
export function excerpt(events: readonly LoggedEvent[], marked?: number): Line[] {
  const width = seqWidth(events.at(-1)?.seq ?? 0) + 2;
  return events.map((event) => {
    const [place, ...rest] = eventLine(event, width) as [{ text: string }, ...Line];
    return event.seq === marked ? [styled("bold", `→${place.text.slice(1)}`), ...rest] : [dim(place.text), ...rest];
  });
}
