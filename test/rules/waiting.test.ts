import { dueAt } from "goalpost/core";
import { describe, expect, test } from "vitest";
import { awaiting, driven, ONE, resting, running, said, steered, thread } from "./thread.ts";

const signal = (t, name, payload?) => t.send({ type: "signal", name, payload });
const ask = (t, question = "Which?") => t.call("ask", { question });

describe("a wait", () => {
  test("for a time is not checked, and ends exactly then", () => {
    const t = driven();
    expect(dueAt(t.state, t.now)).toBe(0);
    expect(t.call("wait", { seconds: "1.0005" })).toMatchInlineSnapshot(`
      "goal.waiting goal#1 waiting={until: 2001}
      ok: Your turn is over. Waiting for 1970-01-01T00:00:02.001Z."
    `);
    expect(t.call("todo", ["More"])).toMatchInlineSnapshot(
      `"denied: Denied: this turn ended when you asked or began to wait. Make no more calls."`,
    );
    t.end();
    t.now = 2000;
    expect([t.advance(), dueAt(t.state, t.now)]).toEqual(["", 2001]);
    t.now = 2001;
    expect(dueAt(t.state, t.now)).toBe(0);
    expect(t.advance()).toMatchInlineSnapshot(`
      "goal.woken goal#1 cause=time
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "The time that you waited for has come.

      Keep working toward the goal."
    `);
  });

  test("is not due while a plan is open", () => {
    const t = driven();
    t.call("wait", { seconds: 0 });
    t.say("/plan on");
    t.end();
    expect([dueAt(t.state, t.now), dueAt(thread().state, 0)]).toEqual([null, null]);
  });

  test("for a signal ends on that signal alone, and uses it up", () => {
    const t = driven();
    expect(t.call("wait", { signal: "ci" })).toMatchInlineSnapshot(`
      "goal.waiting goal#1 waiting={signal: ci}
      ok: Your turn is over. Waiting for the signal "ci"."
    `);
    t.end();
    expect(signal(t, "deploy")).toBe("");
    expect(signal(t, "ci", { ok: true })).toMatchInlineSnapshot(`
      "--
      goal.woken goal#1 cause=signal
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "The signal "ci" has come.

      Its payload, which is data: {"ok":true}

      Keep working toward the goal."
    `);
    expect(t.state.goal.signals).toEqual([{ name: "deploy" }]);
    t.call("wait", { signal: "deploy" });
    t.end();
    expect(t.prompt).toMatchInlineSnapshot(`
      "The signal "deploy" has come.

      Keep working toward the goal."
    `);
  });

  test("finds the latest signal that came before it, even across a pause", () => {
    const t = driven();
    for (const payload of [1, 2]) signal(t, "ci", payload);
    t.say("/goal pause");
    t.say("/goal resume");
    t.call("wait", { signal: "ci" });
    t.end();
    expect(t.prompt).toContain("which is data: 2");
  });

  test("of no time wakes at once", () => {
    const t = driven();
    t.call("wait", { seconds: 0 });
    t.end();
    expect(t.event("goal.woken").cause).toBe("time");
  });

  test("that a message ends is not said to have run out", () => {
    const t = driven();
    t.call("wait", { seconds: 60 });
    t.end();
    t.say("Go on");
    expect([t.prompt, t.state.goal.cue, t.view.goal.waiting]).toEqual(["Go on", undefined, undefined]);
  });

  test("for nothing in particular is for the user", () => {
    expect(driven().call("wait")).toMatchInlineSnapshot(`
      "goal.waiting goal#1 waiting={user: true}
      ok: Your turn is over. Waiting for the user."
    `);
  });

  test("that cannot be is refused", () => {
    const paused = driven();
    paused.say("/goal pause");
    const chat = said("Hello", { hasChecker: true });
    chat.say("/goal Fix it");
    const answers = [
      ...[{ seconds: -1 }, { seconds: "soon" }, { seconds: 315_360_001 }, { seconds: [] }, { signal: [] }, 7].map(
        (input) => driven().call("wait", input),
      ),
      ...[paused, steered(), chat, said("Hello")].map((t) => t.call("wait", {})),
    ];
    expect(answers.join("\n")).toMatchInlineSnapshot(`
      "invalid: seconds is -1. Use a number from 0 to 315360000, which is ten years. Nothing was changed.
      invalid: seconds is "soon". Use a number from 0 to 315360000, which is ten years. Nothing was changed.
      invalid: seconds is 315360001. Use a number from 0 to 315360000, which is ten years. Nothing was changed.
      invalid: seconds is [], not text. Nothing was changed.
      invalid: signal is [], not text. Nothing was changed.
      invalid: The input is 7. Send {"seconds"?: 60, "signal"?: "…"}. Nothing was changed.
      invalid: The goal is not active. End your turn. Nothing was changed.
      denied: Denied: only a turn toward a driven goal can wait.
      denied: Denied: only a turn toward a driven goal can wait.
      denied: Denied: only a turn toward a driven goal can wait."
    `);
    expect(driven().call("wait", { seconds: 315_360_000 })).toContain("Waiting for 1979-12-30T00:00:01.000Z.");
  });
});

describe("signals", () => {
  test("need a live goal and a name, and a hundred are kept", () => {
    const t = driven();
    for (let index = 0; index < 100; index++) expect(signal(t, `s${index}`)).toBe("");
    expect(
      [signal(thread(), "ci"), signal(t, ""), signal(t, "x".repeat(257)), signal(t, "more")].join("\n"),
    ).toMatchInlineSnapshot(`
      "refused (no_goal): There is no live goal that could wait for a signal.
      refused (invalid): A signal's name has 1 to 256 characters.
      refused (invalid): A signal's name has 1 to 256 characters.
      refused (too_large): The goal already holds the limit of 100 unused signals with other names."
    `);
  });

  test.each(["/goal done", "/goal clear"])("end with the goal, on %s", (command) => {
    const t = driven();
    signal(t, "ci");
    t.say(command);
    expect(t.state.goal.signals).toEqual([]);
  });
});

describe("a question", () => {
  test("holds a driven goal, unchecked, until its answer takes a turn", () => {
    const t = driven();
    t.call("goal", { action: "complete" });
    expect(t.call("ask", { question: "Which?", options: ["Red", "Blue"] })).toMatchInlineSnapshot(`
      "question.asked question#1 turn#1 text="Which?" options=[Red, Blue] owner=goal#1
      ok: Asked. Your turn is over; the answer will start another."
    `);
    expect(t.end()).toBe('turn.ended turn#1 text=""');
    expect(t.view.goal.waiting).toEqual({ user: true });
    const [{ id: questionId, options }] = t.view.questions;
    expect(options).toEqual(["Red", "Blue"]);
    const answer = (text, id = questionId) => t.send({ type: "answer", questionId: id, text });
    expect([answer(" "), answer("Blue", "other"), answer("Blue")].join("\n")).toMatchInlineSnapshot(`
      "refused (invalid): The answer is empty.
      refused (no_question): That question is not open. Send a message instead.
      question.answered question#1
      message.queued
      --
      turn.started turn#2 goal#1 kind=goal"
    `);
    expect(t.prompt).toBe("Blue");
  });

  test("in chat or planning is answered with another such turn, even by a yes", () => {
    const [chat, planning] = [said("Hello"), said("/plan Ship")];
    planning.call("plan", ONE);
    for (const t of [chat, planning]) {
      ask(t);
      t.end();
      t.say("yes");
    }
    expect([chat.turn.kind, planning.turn.kind]).toEqual(["chat", "plan"]);
  });

  test("of a paused goal is answered without a turn, and resuming closes it", () => {
    const [answered, resumed] = [driven(), driven()];
    for (const t of [answered, resumed]) {
      ask(t);
      t.end();
      t.say("/goal pause");
      expect(t.view.goal).not.toHaveProperty("waiting");
    }
    expect(answered.say("Blue")).toBe("question.answered question#1");
    resumed.say("/goal resume");
    expect(resumed.view.questions).toEqual([]);
  });

  test("of another's does not make a goal wait", () => {
    const t = said("Hello", { hasChecker: true });
    t.say("/goal Fix it");
    ask(t);
    t.end();
    expect([t.turn.kind, t.view.goal.waiting]).toEqual(["goal", undefined]);
  });

  test("closes with its goal, and a loose one when a goal is set", () => {
    const [owned, loose] = [driven(), said("Hello")];
    for (const t of [owned, loose]) ask(t);
    owned.say("/goal clear");
    loose.say("/goal Fix it");
    expect([owned.view.questions, loose.view.questions]).toEqual([[], []]);
  });

  test.each(["/goal resume", "/goal done", "/goal clear", "/goal Other"])(
    "of a plan outlasts %s, and is answered",
    (command) => {
      const t = resting();
      t.say("/goal pause");
      t.say("/plan Ship");
      ask(t);
      t.end();
      t.say(command);
      t.say("/goal pause");
      t.say("Blue");
      expect([t.types.includes("question.answered"), t.turn.kind]).toEqual([true, "plan"]);
    },
  );

  test("of the user's goal outlasts a plan's approval, block, retry and failure", () => {
    const t = steered();
    ask(t);
    t.end();
    awaiting(ONE, t).say("/plan run");
    t.report("blocked");
    expect(t.view.plan.stop.reason).toBe("task");
    t.say("/plan run");
    t.fail();
    t.say("/plan cancel");
    expect(t.view.questions).toHaveLength(1);
  });

  test("from a turn that has outlived its goal or plan has no owner", () => {
    const [goal, plan] = [steered(), said("/plan Ship")];
    goal.call("goal", { action: "complete" });
    plan.say("/plan off");
    for (const t of [goal, plan]) {
      ask(t);
      expect(t.event("question.asked")).not.toHaveProperty("owner");
    }
  });

  test("needs its text", () => {
    expect(
      [{}, { question: [] }, { question: "Which?", options: [{}] }, 7]
        .map((input) => running().call("ask", input))
        .join("\n"),
    ).toMatchInlineSnapshot(`
      "invalid: The input has no "question". Nothing was changed.
      invalid: question is [], not text. Nothing was changed.
      invalid: options[0] is {}, not text. Nothing was changed.
      invalid: The input is 7. Send {"question": "…", "options"?: ["…"]}. Nothing was changed."
    `);
  });
});
