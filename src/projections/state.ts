import type {
  Extras,
  GoalStage,
  PlanStatus,
  Pursuit,
  Stop,
  TaskOutcome,
  TaskStatus,
  Terms,
  TurnKind,
  Waiting,
} from "../events/values.ts";
import type { Board } from "./board.ts";
import { emptyRecent, type Recent } from "./evidence.ts";

/** Everything that the rules need to know of a thread, as plain JSON. Hosts read it through `threadState`. */
export interface State {
  threadId: string;
  /** The last event folded. */
  seq: number;
  plan?: Plan;
  goal?: Goal;
  /** A goal that the user has asked for, and that is recorded once it is restated. */
  restating?: Restating;
  todos: readonly Todo[];
  questions: readonly Question[];
  /** The latest input, for the events that follow it in its commit. */
  input?: Said;
  /** Messages that are owed a turn, oldest first. */
  inbox: readonly Queued[];
  turns: readonly OpenTurn[];
  check?: OpenCheck;
  /** Crashes since a turn or check last ended by itself. */
  breaks: number;
  recent: Recent;
  /** `spared` are messages at or before `through` that the summary cannot cover, as they had not had their turn. */
  compaction?: { through: number; spared: number[] };
  ledger: Ledger;
}

/** The part of the state that counts every branch, and so never goes back. */
export interface Ledger {
  usage: UsageTotals;
  /** The latest retry keys. */
  keys: readonly string[];
  /** The highest version that any proposal has had. */
  topVersion: number;
  /** Numeric to-do ids below this have been used, and so have the `todoNames`. */
  nextTodo: number;
  todoNames: readonly string[];
  rewinds: readonly { seq: number; target: number }[];
}

export interface UsageTotals {
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  cost: number;
}

/** A goal or plan run, as the holder of an allowance. */
export interface Account {
  id: string;
  terms?: Terms;
  spent: { turns: number; tokens: number; cost: number; workMs: number };
  extras: Extras;
}

/** What the first ask of a check gave, when that was no verdict. */
export interface CheckFault {
  fault: "error" | "unreadable";
  detail: string;
}

export interface Plan extends Account {
  status: PlanStatus;
  goal: string;
  /** The user's own words; empty after `/plan on`. */
  request: string;
  version: number;
  /** The last version number that is taken, on this branch or another. */
  versionFloor: number;
  rules: readonly string[];
  files: readonly string[];
  check?: string;
  board: Board;
  stop?: Stop;
  repairs: number;
  checkFault?: CheckFault;
  /** The `seq` of the first proposal. */
  proposedSeq?: number;
  /** To approve or retry the plan as it is now, a user must have seen this `seq`. */
  currentSeq: number;
  createdAt: number;
  updatedAt: number;
}

export interface Goal extends Account {
  terms: Terms;
  stage: GoalStage;
  /** The stage that a cleared goal was in. */
  clearedFrom?: GoalStage;
  objective: string;
  request: string;
  /** The `seq` of the input that asked for it. */
  requestSeq: number;
  pursuit: Pursuit;
  origin: "user" | "agent" | "plan";
  planId?: string;
  iteration: number;
  progress?: string;
  /** The latest check's reason. */
  reason?: string;
  stop?: Stop;
  waiting?: Waiting;
  signals: readonly { name: string; payload?: unknown }[];
  /** Why the next automatic turn starts. */
  cue?: Cue;
  /** Work has ended, or been claimed complete, that no verdict covers yet. */
  unchecked: boolean;
  checkFault?: CheckFault;
  /** A digest of the turn that the next verdict judges. */
  trace?: number;
  /** Digests of the last five judged turns, each with its reason. */
  fingerprints: readonly number[];
  stalls: number;
  createdAt: number;
  updatedAt: number;
}

export interface Restating extends Account {
  terms: Terms;
  text: string;
  requestSeq: number;
  pursuit: Pursuit;
  answers: readonly { question: string; answer: string }[];
  /** The ask under way. */
  running?: string;
}

/** What a turn is told about why it starts. */
export type Cue =
  | { kind: "start" | "resumed" | "time" | "reminder" }
  | { kind: "unmet" | "retry"; reason: string }
  | { kind: "signal"; name: string; payload?: unknown }
  | { kind: "answer"; question: string; answer: string }
  | { kind: "broken"; calls: string[]; callCount: number };

export interface Todo {
  readonly id: string;
  readonly title: string;
  readonly status: TaskStatus;
}

export interface Question {
  id: string;
  text: string;
  options: readonly string[];
  owner?: string;
  order?: number;
}

export interface Said {
  seq: number;
  text: string;
  extras: Extras;
}

export interface Queued extends Said {
  planning?: true;
  cue?: Cue;
}

export interface OpenTurn {
  id: string;
  kind: TurnKind;
  seq: number;
  goalId?: string;
  planId?: string;
  order?: number;
  /** A turn has a `prompt` of its own, or answers a `message`. */
  prompt?: string;
  message?: Queued;
  /** It is the first turn that `/goal` asked for. */
  opening?: true;
  /** It follows a turn that gave its task no outcome. */
  reminded?: true;
  /** It has asked or begun to wait, which ends it. */
  yielded?: true;
  outcome?: TaskOutcome;
  open: readonly { id: string; name: string; input: string; digest: number }[];
  callCount: number;
  /** Its last calls, a line each, for the turn that takes over if it breaks. */
  calls: readonly string[];
  /** A digest of its calls and their results, in any order. */
  trace: number;
  startedAt: number;
  /** When it was last heard from, which is when its time stops counting if it crashes. */
  heardAt: number;
}

export interface OpenCheck {
  id: string;
  subject: "goal" | "plan";
  subjectId: string;
  startedAt: number;
}

/** Every field is there from the start, as objects that keep their shape are much faster to copy. */
export function initialState(threadId: string): State {
  return {
    threadId,
    seq: 0,
    plan: undefined,
    goal: undefined,
    restating: undefined,
    input: undefined,
    check: undefined,
    compaction: undefined,
    todos: [],
    questions: [],
    inbox: [],
    turns: [],
    breaks: 0,
    recent: emptyRecent(),
    ledger: {
      usage: { input_tokens: 0, output_tokens: 0, total_tokens: 0, cost: 0 },
      keys: [],
      topVersion: 0,
      nextTodo: 1,
      todoNames: [],
      rewinds: [],
    },
  };
}
