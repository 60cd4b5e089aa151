import { describe, expect, test } from "vitest";
import { range } from "../../src/testing/store-contract/steps.ts";
import { durableKinds } from "../support/stores.ts";
import { cluster, FULL, ofType, until } from "./cluster.ts";

describe.each(durableKinds)("$name", (kind) => {
  test("eight processes start on one new thread, and each turn runs once", async () => {
    const { start, noted, log, expectSound } = await cluster(kind);
    const children = await Promise.all(range(8).map(() => start()));
    const rounds = range(FULL ? 25 : 2);
    await Promise.all(
      children.flatMap((child) => rounds.map((n) => child.call("say", "t", `Hello ${child.pid} ${n}`))),
    );
    expect(noted("turn")).toHaveLength(8 * rounds.length);

    // They all send the same input, as retries would, and all try to drive it.
    const turns = FULL ? 200 : 10;
    const results = await Promise.all(children.map((child) => child.call("say", "t", `/goal turns ${turns}`, "key")));
    for (const { state } of results) expect(state.goal).toMatchObject({ status: "completed", iteration: turns });
    expect(noted("turn")).toHaveLength(8 * rounds.length + turns);
    expect(ofType(await log("t"), "turn.aborted")).toEqual([]);
    await expectSound();
  });

  test("another process follows a thread, and its pause or cancel reaches the runner", async () => {
    const { web, start, noted, log, expectSound } = await cluster(kind);
    const runner = await start();
    const followed = [];
    const following = (async () => {
      for await (const event of web.events("goal", { follow: true })) {
        if (followed.push(event) && event.type === "goal.cleared") return;
      }
    })();

    const pursuing = runner.call("say", "goal", "/goal turns 9999 sleep 20");
    await until(() => expect(ofType(followed, "turn.ended")).not.toEqual([]));
    const paused = await web.stream({ threadId: "goal", message: "/goal pause" });
    expect((await pursuing).state.goal).toMatchObject({ status: "paused", iteration: paused.state.goal!.iteration });
    await runner.call("say", "goal", "/goal clear");
    await following;
    expect(followed).toEqual(await log("goal"));

    // This turn would sleep for an hour, and writes nothing that could run into the cancel.
    await runner.call("say", "plan", "/plan tasks 1 sleep 3600000");
    const running = runner.call("say", "plan", "/plan run");
    const inPlan = (what) => noted(what).filter(({ threadId }) => threadId === "plan");
    await until(() => expect(inPlan("turn")).toHaveLength(2));
    const { id } = inPlan("turn")[1];
    await web.stream({ threadId: "plan", message: "/plan cancel" });
    await until(() => expect(inPlan("abort").at(-1)).toMatchObject({ id }), FULL ? 1000 : 3000);
    expect((await running).state.plan.status).toBe("cancelled");
    await expectSound();
  });
});
