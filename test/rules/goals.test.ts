import { dueAt } from "goalpost/core";
import { describe, expect, test } from "vitest";
import { driven, ONE, resting, running, said, steered, thread } from "./thread.ts";

describe("a driven goal", () => {
  test("takes turns, each told the last reason, until it is met", () => {
    const t = thread({ hasChecker: true });
    expect(t.say("/goal Fix it")).toMatchInlineSnapshot(`
      "goal.set goal#1 new→active on set by user objective="Fix it" pursuit=drive origin=user
      --
      turn.started turn#1 goal#1 kind=goal opening=true"
    `);
    expect(t.prompt).toBe("Fix it");
    expect(t.end("Tried.")).toMatchInlineSnapshot(`
      "turn.ended turn#1 text="Tried."
      check.started check#1 goal#1 subject=goal"
    `);
    expect(t.verdict("unmet", "Two fail.")).toMatchInlineSnapshot(`
      "check.ended check#1 verdict={outcome: unmet, reason: "Two fail."}
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "The goal is not met yet. The check said: Two fail.

      Keep working toward the goal."
    `);
    expect(t.view.goal).toMatchObject({ iteration: 2, progress: "Two fail.", reason: "Two fail." });
    t.end();
    expect(t.verdict("met", "All pass.")).toMatchInlineSnapshot(`
      "check.ended check#2 verdict={outcome: met, reason: "All pass."}
      goal.completed goal#1 active→completed on verdict by checker reason="All pass." open=[]"
    `);
  });

  test("waits on needs_user until a message", () => {
    const t = driven();
    t.end();
    expect(t.verdict("needs_user")).toMatchInlineSnapshot(`
      "check.ended check#1 verdict={outcome: needs_user, reason: "Because."}
      goal.waiting goal#1 waiting={user: true}"
    `);
    expect(dueAt(t.state, t.now)).toBe(null);
    expect(t.say("Here")).toMatchInlineSnapshot(`
      "message.queued
      --
      goal.woken goal#1 cause=message
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.view.goal).not.toHaveProperty("waiting");
  });

  test("pauses when it is impossible, and a resumed turn hears the last reason", () => {
    const t = driven();
    t.end();
    expect(t.verdict("impossible")).toMatchInlineSnapshot(`
      "check.ended check#1 verdict={outcome: impossible, reason: "Because."}
      goal.paused goal#1 active→paused on verdict by checker stop={reason: impossible, detail: "Because."}"
    `);
    expect(t.say("/goal resume")).toMatchInlineSnapshot(`
      "goal.resumed goal#1 paused→active on resume by user
      --
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "The work was stopped, and has been resumed. Some of it may be done already.

      The last check said: Because.

      Keep working toward the goal."
    `);
  });

  test("pauses unchecked when its turn throws, but not when another does", () => {
    expect(driven().fail("Boom", "")).toMatchInlineSnapshot(`
      "turn.failed turn#1 error=Boom
      goal.paused goal#1 active→paused on halt by engine stop={reason: turn_error, detail: Boom}"
    `);
    const t = said("Hello", { hasChecker: true });
    t.say("/goal Fix it");
    t.fail();
    expect([t.view.goal.status, t.prompt]).toEqual(["active", "Fix it"]);
  });

  test("does not take the end of an earlier chat turn for its own", () => {
    const t = said("Hello", { hasChecker: true });
    t.say("/goal Fix it");
    t.end();
    expect([t.view.checking, t.prompt]).toEqual([undefined, "Fix it"]);
  });

  test.each([
    ["error", "Down", "check_error", "The check failed: Down"],
    ["unreadable", "Hmm", "check_unreadable", "The check gave no verdict. It said: Hmm"],
    ["unreadable", "", "check_unreadable", "The check gave no verdict. It said: (nothing)"],
  ])("asks once more after %s %j, and then pauses", (fault, words, reason, detail) => {
    const t = driven();
    t.end();
    t.fault(fault, words);
    expect(t.state.goal.checkFault).toEqual({ fault, detail: words });
    t.fault(fault, words);
    expect(t.view.goal.stop).toEqual({ reason, detail });
  });

  test("gives a message its turn in place of a check, whose verdict then changes nothing", () => {
    const t = driven();
    t.end();
    const checkId = t.state.check.id;
    const late = () => t.only({ type: "check.end", checkId, verdict: { outcome: "met", reason: "" } });
    expect(t.say("Also this")).toMatchInlineSnapshot(`
      "check.aborted check#1 cause=superseded
      message.queued
      --
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(late()).toBe(`refused (superseded): ${checkId} is over, so its result changes nothing.`);
    t.end();
    expect(late()).toMatch(/^refused/);
  });

  test("is not checked when the turn of a queued message waits", () => {
    const t = driven();
    t.say("Also this");
    t.end();
    t.call("wait", {});
    t.end();
    expect([t.view.turns, t.view.checking]).toEqual([[], undefined]);
  });
});

describe("a steered goal", () => {
  test("takes one turn for each message, and completes on the agent's claim", () => {
    const t = said("/goal Fix it");
    expect(t.end()).toBe('turn.ended turn#1 text=""');
    t.say("Go on");
    expect(t.call("goal", { action: "complete" })).toMatchInlineSnapshot(`
      "goal.completed goal#1 active→completed on claim by agent reason="The agent reported it done." open=[]
      ok: The goal is completed."
    `);
    t.end();
    t.say("Thanks");
    expect(t.turn.kind).toBe("chat");
  });

  test("with a checker has only its claims checked, and an unmet one starts nothing", () => {
    const t = steered({ hasChecker: true, limits: { stalledTurns: 1 } });
    expect(t.call("goal", { action: "complete" })).toMatchInlineSnapshot(`
      "goal.claimed goal#1
      ok: Claim recorded. The checker decides once your turn ends."
    `);
    t.say("One more thing");
    t.end();
    t.end();
    expect(t.verdict("unmet", "No.", false)).toMatchInlineSnapshot(
      `"check.ended check#1 verdict={outcome: unmet, reason: "No.", progress: false}"`,
    );
  });

  test("takes no turn on resuming", () => {
    const t = steered();
    t.end();
    t.say("/goal pause");
    t.say("/goal resume");
    expect(t.types).toEqual(["input.received", "goal.resumed"]);
  });
});

describe("the user's verbs", () => {
  test("pause lets the turn end unchecked, and a message is then plain chat", () => {
    const t = driven();
    expect(t.say("/goal pause")).toMatchInlineSnapshot(
      `"goal.paused goal#1 active→paused on pause by user stop={reason: user, detail: "Paused by the user."}"`,
    );
    t.end();
    t.say("Hello");
    expect([t.turn.kind, t.view.goal.iteration]).toEqual(["chat", 1]);
    t.end();
    t.say("/goal resume");
    expect(t.turn.kind).toBe("goal");
  });

  test.each([
    ["met", "completed"],
    ["needs_user", "paused"],
    ["impossible", "paused"],
  ])("pause during a check that says %s leaves the goal %s", (outcome, status) => {
    const t = driven();
    t.end();
    t.say("/goal pause");
    t.verdict(outcome);
    expect([t.view.goal.status, t.view.goal.waiting]).toEqual([status, undefined]);
  });

  test("done aborts the turn, closes the question, and names what is open", () => {
    const t = steered();
    t.call("todo", ["Open", { title: "Done", status: "done" }, { title: "Dropped", status: "cancelled" }]);
    t.call("ask", { question: "Which?" });
    expect(t.say("/goal done")).toMatchInlineSnapshot(`
      "turn.aborted turn#1 cause=superseded
      question.closed question#1
      goal.completed goal#1 active→completed on complete by user reason="The user marked it done." open=[Open]"
    `);
    expect(t.view.goal).toMatchObject({ status: "completed", phase: "achieved", progress: "The user marked it done." });
  });

  test("done names the tasks of the goal's own failed plan, and of no other ended plan", () => {
    const [own, other] = [running(ONE), running(ONE)];
    for (const t of [own, other]) t.fail();
    other.say("/goal New");
    for (const t of [own, other]) t.say("/goal done");
    expect([own, other].map((t) => t.event("goal.completed").open)).toEqual([["One"], []]);
  });

  test("a new goal replaces the old one whole, and its check", () => {
    const t = driven();
    t.end();
    expect(t.say("/goal Other")).toMatchInlineSnapshot(`
      "check.aborted check#1 cause=superseded
      goal.cleared goal#1 active→cleared on replace by user
      goal.set goal#2 new→active on set by user objective=Other pursuit=drive origin=user
      --
      turn.started turn#2 goal#2 kind=goal opening=true"
    `);
    expect(t.view.goal).toMatchObject({ iteration: 1, request: "Other" });
  });

  test("clear keeps the phase that the goal was in", () => {
    const [draft, active, paused, achieved] = [said("/plan Ship"), steered(), steered(), steered()];
    paused.say("/goal pause");
    achieved.say("/goal done");
    expect(active.say("/goal clear")).toMatchInlineSnapshot(`
      "turn.aborted turn#1 cause=superseded
      goal.cleared goal#1 active→cleared on clear by user"
    `);
    for (const t of [draft, paused, achieved]) t.say("/goal clear");
    const seen = [draft, active, paused, achieved].map(({ view }) => `${view.goal.status} ${view.goal.phase}`);
    expect(seen).toEqual(["cleared planning", "cleared active", "cleared active", "cleared achieved"]);
    expect(draft.turn.kind).toBe("plan");
    expect(active.say("/goal pause")).toMatch(/^refused \(no_goal\)/);
  });

  test("stop pauses a goal that is working, being checked or waiting", () => {
    expect(driven().say("/stop")).toMatchInlineSnapshot(`
      "turn.aborted turn#1 cause=stop
      goal.paused goal#1 active→paused on halt by user stop={reason: user, detail: "Stopped by the user."}"
    `);
    const judged = driven();
    judged.end();
    for (const t of [judged, resting(), steered()]) {
      t.say("/stop");
      expect([t.view.goal.status, t.view.checking]).toEqual(["paused", undefined]);
    }
  });

  test("that do not apply say what would", () => {
    const [paused, done] = [driven(), driven()];
    paused.say("/goal pause");
    done.say("/goal done");
    const answers = [
      thread().say("/goal pause"),
      thread().say("/goal clear"),
      thread().send({ type: "goal.set", text: " " }),
      thread().send({ type: "goal.set", text: "x".repeat(100_001) }),
      thread().send({ type: "goal.set", text: "Fix it", pursuit: "drive" }),
      driven().say("/goal resume"),
      paused.say("/goal pause"),
      done.say("/goal done"),
      running().say("/goal done"),
      driven({ hasRestater: true }).say("/goal resume"),
    ];
    expect(answers.join("\n")).toMatchInlineSnapshot(`
      "refused (no_goal): There is no goal. Set one with /goal <text>.
      refused (no_goal): There is no goal. Set one with /goal <text>.
      refused (invalid): A goal needs some text: /goal <text>.
      refused (too_large): The objective is longer than the limit of 100,000 characters.
      refused (no_checker): Nothing could end a driven goal: the engine has no checker. Add one, or use "steer".
      refused (wrong_status): The goal is not paused. Send a message, or hold it with /goal pause.
      refused (wrong_status): The goal is already paused. Carry on with /goal resume.
      refused (wrong_status): The goal is already achieved. Set another with /goal <text>, or /goal clear.
      refused (wrong_status): This goal follows its plan. Use /plan run, /stop or /plan cancel.
      refused (wrong_status): The goal is still being restated, and is not paused."
    `);
  });
});
