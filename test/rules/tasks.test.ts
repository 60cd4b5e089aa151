import { describe, expect, test } from "vitest";
import { PARALLEL, running } from "./thread.ts";

const together = (plan = PARALLEL, limits = {}) => running(plan, { limits: { concurrency: 2, ...limits } });

describe("tasks", () => {
  test("run in order, and with no checker the last completes the plan and its goal", () => {
    const t = running({ goal: "Ship it", tasks: [{ title: "One", description: "In detail." }, "Two"] });
    expect(t.prompt).toMatchInlineSnapshot(`
      "Do task 1 of 2, and only that: One

      In detail.

      Report its outcome with the task tool."
    `);
    expect(t.call("task", { status: "done", note: "First." })).toMatchInlineSnapshot(`
      "task.reported turn#2 outcome={status: done, note: "First."}
      ok: Recorded as done. End your turn."
    `);
    expect(t.end("Not the result.")).toMatchInlineSnapshot(`
      "turn.ended turn#2 text="Not the result."
      task.completed task#1 doing→done on report by agent result="First."
      task.started task#2 todo→doing on start by engine
      turn.started turn#3 plan#1 task#2 kind=task"
    `);
    expect(t.end("The reply.", { status: "done" })).toMatchInlineSnapshot(`
      "turn.ended turn#3 text="The reply." task={status: done}
      task.completed task#2 doing→done on report by agent result="The reply."
      plan.checking plan#1 running→checking on settle by engine
      plan.completed plan#1 checking→completed on verdict by engine reason="Every task is done."
      goal.completed goal#1 active→completed on finish by engine reason="Every task is done." open=[]"
    `);
    expect(t.view.plan.tasks.map(({ result }) => result)).toEqual(["First.", "The reply."]);
  });

  test("with no outcome are reminded once, and then blocked", () => {
    const t = running();
    expect(t.end("All done!")).toMatchInlineSnapshot(`
      "turn.ended turn#2 text="All done!"
      turn.started turn#3 plan#1 task#1 kind=task"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "Do task 1 of 2, and only that: One

      Your last turn gave this task no outcome. Words in a reply do not count: call the task tool now.

      Report its outcome with the task tool."
    `);
    expect(t.end("Really.")).toMatchInlineSnapshot(`
      "turn.ended turn#3 text="Really."
      task.blocked task#1 doing→blocked on report by engine error="The agent gave the task no outcome, even when reminded."
      plan.blocked plan#1 running→blocked on settle by engine stop={reason: task, detail: "Task 1 (One) is blocked: The agent gave the task no outcome, even when reminded."}"
    `);
    expect(t.say("/plan run")).toMatchInlineSnapshot(`
      "plan.resumed plan#1 blocked→running on retry by user
      task.requeued task#1 blocked→todo on retry by user
      --
      task.started task#1 todo→doing on start by engine
      turn.started turn#4 plan#1 task#1 kind=task"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "Do task 1 of 2, and only that: One

      The user asked for another try. The last one stopped with: The agent gave the task no outcome, even when reminded.

      Report its outcome with the task tool."
    `);
    expect(t.view.plan.tasks[0]).not.toHaveProperty("error");
  });

  test("that the agent reports blocked or failed keep what it said, if anything", () => {
    expect(running().report("blocked", "No key.")).toMatchInlineSnapshot(`
      "turn.ended turn#2 text="" task={status: blocked, note: "No key."}
      task.blocked task#1 doing→blocked on report by agent error="No key." result="No key."
      plan.blocked plan#1 running→blocked on settle by engine stop={reason: task, detail: "Task 1 (One) is blocked: No key."}"
    `);
    expect(running().report("failed")).toMatchInlineSnapshot(`
      "turn.ended turn#2 text="" task={status: failed}
      task.failed task#1 doing→failed on report by agent error="The agent reported it failed."
      plan.failed plan#1 running→failed on settle by engine stop={reason: task, detail: "Task 1 (One) failed: The agent reported it failed."}
      goal.paused goal#1 active→paused on halt by engine stop={reason: plan_stopped, detail: "The plan failed. Task 1 (One) failed: The agent reported it failed."}"
    `);
  });

  test("fail when their turn throws, and a retry keeps what is done and lifts the goal's pause", () => {
    const t = running();
    t.report("done");
    expect(t.fail("Boom", "Partly")).toMatchInlineSnapshot(`
      "turn.failed turn#3 error=Boom text=Partly
      task.failed task#2 doing→failed on report by engine error=Boom
      plan.failed plan#1 running→failed on settle by engine stop={reason: task, detail: "Task 2 (Two) failed: Boom"}
      goal.paused goal#1 active→paused on halt by engine stop={reason: plan_stopped, detail: "The plan failed. Task 2 (Two) failed: Boom"}"
    `);
    expect(t.view.plan.tasks[1]).toMatchObject({ status: "failed", error: "Boom" });
    expect(t.say("/plan run", { seen: 1 })).toMatch(/^refused \(stale\)/);
    expect(t.say("/plan run")).toMatchInlineSnapshot(`
      "plan.resumed plan#1 failed→running on retry by user
      task.requeued task#2 failed→todo on retry by user
      goal.resumed goal#1 paused→active on release by user
      --
      task.started task#2 todo→doing on start by engine
      turn.started turn#4 plan#1 task#2 kind=task"
    `);
  });

  test("keep an outcome that was reported, however the turn ends", () => {
    for (const end of [(t) => t.fail(), (t) => t.crash(), (t) => t.say("/stop")]) {
      const t = running();
      t.call("task", { status: "done", note: "Yes." });
      end(t);
      expect(t.event("task.completed")).toMatchObject({ by: "agent", result: "Yes." });
    }
  });

  test("give way to a message, which is a chat turn that settles nothing", () => {
    const t = running();
    t.say("How is it going?");
    t.report("done");
    expect(t.view.turns).toEqual([{ id: t.turn.id, kind: "chat" }]);
    expect(t.report("done")).toMatchInlineSnapshot(`
      "turn.ended turn#3 text=""
      task.started task#2 todo→doing on start by engine
      turn.started turn#4 plan#1 task#2 kind=task"
    `);
  });

  test("are untouched when a chat turn between them throws", () => {
    const t = running();
    t.say("How is it going?");
    t.report("done");
    t.fail();
    expect(t.statuses).toEqual(["done", "doing"]);
  });

  test("run together up to the limit, and a failure waits for the others and starts no more", () => {
    const t = together({ ...PARALLEL, tasks: [...PARALLEL.tasks, { title: "Three", dependsOn: [] }] });
    expect(t.statuses).toEqual(["doing", "doing", "todo"]);
    t.fail();
    t.end();
    expect([t.view.plan.status, t.statuses]).toEqual(["running", ["failed", "doing", "todo"]]);
    t.report("done");
    expect([t.view.plan.status, t.statuses]).toEqual(["failed", ["failed", "done", "todo"]]);
  });

  test("that are blocked hold up only what depends on them", () => {
    const t = running(PARALLEL);
    t.report("blocked");
    t.end();
    expect([t.view.plan.status, t.statuses]).toEqual(["running", ["blocked", "doing"]]);
    t.report("done");
    expect(t.view.plan.status).toBe("blocked");
  });

  test("are reminded one by one", () => {
    const t = together();
    t.only({ type: "turn.end", turnId: t.state.turns[1].id, text: "" });
    expect(t.event("turn.started").order).toBe(1);
  });
});

describe("a task's question", () => {
  const asked = (t = running()) => {
    t.call("ask", { question: "Which?" });
    return t;
  };

  test("blocks it until the answer", () => {
    const t = asked();
    expect(t.end()).toMatchInlineSnapshot(`
      "turn.ended turn#2 text=""
      task.blocked task#1 doing→blocked on report by engine error="Which?"
      plan.blocked plan#1 running→blocked on settle by engine stop={reason: needs_user, detail: "Which?"}"
    `);
    expect(t.say("The blue one")).toMatchInlineSnapshot(`
      "question.answered question#1
      task.requeued task#1 blocked→todo on answer by user
      plan.resumed plan#1 blocked→running on retry by user
      --
      task.started task#1 todo→doing on start by engine
      turn.started turn#3 plan#1 task#1 kind=task"
    `);
    expect(t.prompt).toMatchInlineSnapshot(`
      "Do task 1 of 2, and only that: One

      You asked: Which?
      The user answered: The blue one

      Report its outcome with the task tool."
    `);
  });

  test("that is answered before its turn ends blocks nothing", () => {
    const t = asked();
    expect(t.say("Blue")).toBe("question.answered question#1");
    t.end();
    expect(t.prompt).toContain("The user answered: Blue");
  });

  test("keeps its answer, and its block, through a crash", () => {
    const [open, answered] = [asked(), asked()];
    answered.say("Blue");
    for (const t of [open, answered]) t.crash();
    expect(open.view.plan.stop).toEqual({ reason: "needs_user", detail: "Which?" });
    expect(answered.prompt).toContain("The user answered: Blue");
  });

  test("is answered without lifting the user's stop", () => {
    const t = asked();
    t.end();
    expect(t.say("/stop")).toMatchInlineSnapshot(
      `"plan.held plan#1 stop={reason: user, detail: "Stopped by the user."}"`,
    );
    expect(t.say("Blue")).toMatchInlineSnapshot(`
      "question.answered question#1
      task.requeued task#1 blocked→todo on answer by user"
    `);
    expect(t.view.plan).toMatchObject({ status: "blocked", stop: { reason: "user" } });
  });

  test("is told apart from another task's", () => {
    const t = asked(together());
    t.end();
    t.call("ask", { question: "And?" });
    t.end();
    expect(t.view.plan.tasks.map(({ error }) => error)).toEqual(["Which?", "And?"]);
    t.send({ type: "answer", questionId: t.view.questions[1].id, text: "Blue" });
    expect(t.prompt).toMatch(/Two\n\nYou asked: And\?\nThe user answered: Blue/);
  });

  test("takes the place of a reminder, which is then given afresh", () => {
    const t = running();
    t.end();
    asked(t).end();
    t.say("Blue");
    t.end();
    expect(t.prompt).toContain("gave this task no outcome");
  });

  test("closes with its own task, and no other", () => {
    const t = asked(together());
    t.end();
    t.call("ask", { question: "And?" });
    t.report("done");
    expect(t.view.questions.map(({ text }) => text)).toEqual(["Which?"]);
  });

  test.each(["/plan run", "/plan cancel"])("closes on %s", (command) => {
    const t = asked();
    t.end();
    t.say(command);
    expect(t.view.questions).toEqual([]);
  });

  test("closes when the plan fails", () => {
    const t = asked(together());
    t.end();
    t.fail();
    expect([t.view.plan.status, t.view.questions]).toEqual(["failed", []]);
  });
});
