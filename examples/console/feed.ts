import type { Command, EventOf, LoggedEvent, StreamEvent } from "goalpost";
import { type Block, cached, card, line, note, reply, said, toolCall } from "./blocks.ts";
import { markOf } from "./marks.ts";
import { accent, bold } from "./theme.ts";

interface Entry {
  seq: number;
  block: Block;
  /** The entry before it on its branch. */
  parent: Entry | undefined;
  /** It sits right under another such entry, with no blank line. */
  tight?: boolean;
  /** The input that it shows. */
  command?: Command;
}

/** A place to go back to: just before something that the user did. */
export interface Point {
  to: number;
  /** What they typed there. The end of an abandoned branch has none. */
  typed: string | undefined;
  abandoned: boolean;
}

/** The screen holds between one and two pages of the newest entries. */
const PAGE = 250;
const DECISIONS = { approved: "Approved", changes_requested: "Changes requested", rejected: "Rejected" };

/** A thread's conversation, folded from its events. Past and live events take the same path. */
export class Feed {
  /** The last event shown. */
  seq = 0;
  /** Every branch's, in order of `seq`. */
  readonly #entries: Entry[] = [];
  #branch: Entry[] = [];
  readonly #calls = new Map<string, { call: EventOf<"tool.called">; entry?: Entry }>();
  /** By turn: all that it has streamed, and the paragraph that is growing. */
  readonly #replies = new Map<string, { streamed: string; text: string; entry?: Entry }>();
  readonly #titles = new Map<string, string>();
  #proposal: { entry: Entry; event: EventOf<"plan.proposed"> } | undefined;

  render(width: number, expanded: boolean): string[] {
    const first = Math.max(0, Math.floor(this.#branch.length / PAGE) - 1) * PAGE;
    const lines = first > 0 ? ["", ...note(`${first} earlier entries are in the log.`)(width, false)] : [];
    return lines.concat(
      this.#branch.slice(first).flatMap(({ block, tight, parent }) => {
        const drawn = block(width, expanded);
        return tight && parent?.tight ? drawn : ["", ...drawn];
      }),
    );
  }

  /** Newest first. */
  points(): Point[] {
    const current = new Set(this.#branch);
    return this.#entries.toReversed().flatMap((entry) => {
      const { seq, command } = entry;
      return command ? { to: seq - 1, typed: asTyped(command), abandoned: !current.has(entry) } : [];
    });
  }

  /** Appends a block. What is shown from outside is not in the log, so it is gone after a restart. */
  show(block: Block, more: Partial<Entry> = {}): Entry {
    const entry = { seq: this.seq, block: cached(block), parent: this.#branch.at(-1), ...more };
    this.#entries.push(entry);
    this.#branch.push(entry);
    return entry;
  }

  add(event: StreamEvent): void {
    if (event.type === "text") this.#say(event.turnId, event.delta);
    if (!("seq" in event)) return;
    this.seq = event.seq;
    this.#follow(event);
    const news = markOf(event);
    if (news) this.show(news);
  }

  #follow(event: LoggedEvent): void {
    switch (event.type) {
      case "input.received": {
        const { command } = event;
        const typed = asTyped(command);
        if (typed !== undefined) this.show(said(typed), { command });
        else if (command.type === "rewind") this.show(note("This branch was left here."), { command });
        break;
      }
      case "tool.called":
        this.#calls.set(event.callId, {
          call: event,
          entry: event.builtIn ? undefined : this.show(toolCall(event), { tight: true }),
        });
        break;
      case "tool.finished": {
        const open = this.#calls.get(event.callId);
        this.#calls.delete(event.callId);
        if (open?.entry) open.entry.block = cached(toolCall(open.call, event));
        else if (open && !event.ok) this.show(toolCall(open.call, event), { tight: true });
        break;
      }
      case "turn.ended":
      case "turn.failed": {
        // A turn from before a restart, or in another process, has streamed nothing here.
        const [whole, streamed] = [event.text ?? "", this.#replies.get(event.turnId)?.streamed ?? ""];
        this.#say(event.turnId, whole.startsWith(streamed) ? whole.slice(streamed.length) : `\n\n${whole}`);
        this.#replies.delete(event.turnId);
        break;
      }
      case "turn.aborted":
        this.#replies.delete(event.turnId);
        break;
      case "plan.proposed":
        this.#retitle("Replaced");
        for (const { id, title } of event.proposal.tasks) this.#titles.set(id, title);
        this.#proposal = { event, entry: this.show(card("Plan · Proposed", event.markdown)) };
        break;
      case "approval.requested":
        this.#retitle("Waiting for approval");
        break;
      case "approval.decided":
      case "plan.cancelled":
        this.#retitle("decision" in event ? DECISIONS[event.decision] : "Cancelled");
        this.#proposal = undefined;
        break;
      case "plan.repairing":
        this.#titles.set(event.task.id, event.task.title);
        break;
      case "task.started": {
        const title = this.#titles.get(event.taskId) ?? event.taskId;
        this.show(line("▸", `Step ${event.order + 1} · ${title}`, (row) => bold(accent(row))));
        break;
      }
      case "thread.rewound":
        this.#branch = [];
        for (let entry = this.#entries.findLast(({ seq }) => seq <= event.target); entry; entry = entry.parent) {
          this.#branch.push(entry);
        }
        this.#branch.reverse();
        this.#proposal = undefined;
        break;
    }
  }

  #say(turnId: string, delta: string): void {
    const turn = this.#replies.get(turnId) ?? { streamed: "", text: "" };
    this.#replies.set(turnId, turn);
    if (turn.entry && turn.entry !== this.#branch.at(-1)) [turn.entry, turn.text] = [undefined, ""];
    turn.streamed += delta;
    turn.text += delta;
    if (turn.entry) turn.entry.block = cached(reply(turn.text));
    else if (turn.text.trim()) turn.entry = this.show(reply(turn.text));
  }

  #retitle(status: string): void {
    if (this.#proposal) this.#proposal.entry.block = cached(card(`Plan · ${status}`, this.#proposal.event.markdown));
  }
}

/** What a user would type to give a command that has words in it. */
export function asTyped(command: Command): string | undefined {
  switch (command.type) {
    case "message":
    case "answer":
      return command.text;
    case "plan.start":
      return command.request && `/plan ${command.request}`;
    case "goal.set":
      return `/goal ${command.raw ? "raw " : ""}${command.text}`;
    default:
      return undefined;
  }
}
