import { describe, expect, test } from "vitest";
import { awaiting, checking, driven, ONE, running, said, steered, thread } from "./thread.ts";

describe("after a crash", () => {
  test("an open call's outcome is unknown, and the next turn is told what was done", () => {
    const t = driven();
    t.use("read", { path: "a" }, "text");
    t.use("test", undefined, "1 failed", false);
    t.call("write", { path: "b" });
    expect(t.crash()).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      unknown: outcome unknown: the turn ended before this call's result was recorded. It may or may not have taken effect.
      turn.aborted turn#1 cause=crash retry=true
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "An earlier turn at this was interrupted after 3 tool calls, ending with:
      - read {"path":"a"}: ok
      - test null: failed
      - write {"path":"b"}: outcome unknown
      Do not repeat what succeeded. Where the outcome is unknown, look before you try again.

      Keep working toward the goal."
    `);
  });

  test("the next turn hears of the last twelve calls", () => {
    const t = driven();
    for (let index = 1; index <= 14; index++) t.use("read", index, "text");
    t.crash();
    expect(t.prompt).toContain("after 14 tool calls, ending with:\n- read 3: ok\n");
  });

  test("a message is taken up again, ahead of those that wait, and only once", () => {
    const t = steered();
    t.end();
    t.say("First");
    t.say("Second");
    t.crash();
    expect(t.prompt).toMatchInlineSnapshot(`
      "First

      An earlier turn at this was interrupted before it called any tool."
    `);
    t.close();
    expect(t.state.goal.cue).toBeUndefined();
    expect(t.state.inbox.map(({ text }) => text)).toEqual(["First", "Second"]);
  });

  test("a broken turn is taken up again before its claim is judged", () => {
    const t = steered({ hasChecker: true });
    t.call("goal", { action: "complete" });
    t.crash();
    expect(t.turn.kind).toBe("goal");
    t.end();
    expect(t.view.checking).toBe("goal");
  });

  test("a turn that had asked, reported or proposed is not taken again", () => {
    const [asked, reported, proposed, drafting] = [steered(), running(ONE), said("/plan Ship"), said("/plan Ship")];
    asked.call("ask", { question: "Which?" });
    reported.call("task", { status: "done" });
    proposed.call("plan", ONE);
    const retries = [asked, reported, proposed, drafting].map((t) => {
      t.crash();
      return [t.event("turn.aborted").retry, t.view.turns.length];
    });
    expect(retries).toEqual([
      [undefined, 0],
      [undefined, 0],
      [undefined, 0],
      [true, 1],
    ]);
    expect(asked.state.goal.cue).toBeUndefined();
  });

  test("a check or a restatement is asked again", () => {
    expect(checking().crash()).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      check.aborted check#1 cause=crash
      check.started check#2 plan#1 subject=plan"
    `);
    expect(driven({ hasRestater: true }).crash()).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      restate.aborted restate#1 cause=crash
      restate.started restate#2"
    `);
  });

  test("a thread at rest records nothing", () => {
    expect([thread().crash(), awaiting().crash()]).toEqual(["", ""]);
  });
});

describe("three crashes in a row", () => {
  const crashes = (t, count) => Array.from({ length: count }, t.crash).at(-1);

  test("end a turn, a check or a restatement as an error would", () => {
    expect(crashes(driven(), 3)).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      turn.failed turn#3 error="The process running it died 3 times in a row."
      goal.paused goal#1 active→paused on halt by engine stop={reason: turn_error, detail: "The process running it died 3 times in a row."}"
    `);
    expect(crashes(checking(), 3)).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      check.failed check#3 fault=error detail="The process running it died 3 times in a row."
      plan.blocked plan#1 checking→blocked on fault by engine stop={reason: check_error, detail: "The check failed: The process running it died 3 times in a row."}"
    `);
    expect(crashes(driven({ hasRestater: true }), 3)).toMatchInlineSnapshot(`
      "thread.interrupted cause=crash
      restate.ended restate#3 answer={error: "The process running it died 3 times in a row."}
      goal.set goal#1 new→active on set by user objective="Fix it" pursuit=drive origin=user
      turn.started turn#1 goal#1 kind=goal opening=true"
    `);
  });

  test.each([
    ["a turn's end", () => driven(), (t) => t.end()],
    ["a stop", () => said("Hello"), (t) => t.say("/stop") + t.say("Again")],
    ["a verdict", () => checking(), (t) => t.verdict("unmet")],
    ["a failed check", () => checking(), (t) => t.fault("error", "Down")],
    ["a restatement", () => driven({ hasRestater: true }), (t) => t.restate({ objective: "Fixed" })],
  ])("are counted afresh after %s", (_, start, settle) => {
    const t = start();
    crashes(t, 2);
    settle(t);
    expect(crashes(t, 2)).toMatch(/aborted .*cause=crash/);
  });

  test("are neither added to nor reset by a close, which starts nothing", () => {
    const t = driven();
    crashes(t, 2);
    expect(t.close()).toMatchInlineSnapshot(`
      "thread.interrupted cause=close
      turn.aborted turn#3 cause=close retry=true"
    `);
    t.advance();
    t.crash();
    expect(t.view.goal.stop.reason).toBe("turn_error");
  });
});

describe("the end of a turn", () => {
  test.each(["end", "fail"])("by %s closes its open calls, and what comes later is refused", (end) => {
    const t = said("Hello");
    t.call("write");
    const { id: turnId, open } = t.turn;
    t[end]();
    expect(t.events[0]).toMatchObject({ type: "tool.finished", callId: open[0].id, ok: false, fault: "unknown" });
    for (const type of ["turn.end", "turn.fail", "turn.compact", "tool.call", "tool.finish"]) {
      expect(t.only({ type, turnId })).toMatch(/^refused \(superseded\)/);
    }
  });
});

test("only the end of work starts more, since the engine that records a start must do it", () => {
  const moves = [
    (t) => t.spend({}),
    (t) => t.call("read"),
    (t) => t.finish("text"),
    (t) => t.only({ type: "turn.compact", turnId: t.turn.id, summary: "So far", through: 1 }),
  ];
  const t = said("Hello", { hasRestater: true });
  t.only({ type: "goal.set", text: "Fix it" });
  for (const move of moves) expect(move(t)).not.toMatch(/started|refused/);
  expect(t.advance()).toBe("restate.started restate#1");
});
