import { summarize, why } from "goalpost/replay";
import { expect, test } from "vitest";
import { answers, harness, latch, met, unmet } from "../support/harness.ts";
import { failedPlan, stalledGoal } from "./runs.ts";

const told = ({ chain }) => chain.map((event) => `${event.type} ${summarize(event)}`).join("\n");

/** The first explanation of a thread that was told `message`. */
async function after(message, options) {
  const { store, say } = harness(options);
  await say(message);
  return (await why(store)).explanations[0];
}

test("a stalled goal leads to the tool call that kept failing", async () => {
  const [goal] = (await why(await stalledGoal())).explanations;
  expect(goal).toMatchObject({
    subject: "goal",
    status: "paused",
    reason: "no_progress",
    cause: { seq: 35, type: "goal.paused", text: expect.stringContaining("café.txt is missing.") },
    allowance: { spent: { turns: 4, tokens: 5000 }, limits: { goalTurns: 50 } },
  });
  expect(told(goal)).toMatch(/^input.received \/goal Write café.txt.*tool.called write.*EROFS.*goal.paused/s);
  expect(goal.next.join(" ")).toContain("/goal resume");
});

test("a failed plan leads to its failed task's turn, and its goal only follows", async () => {
  const [plan, goal] = (await why(await failedPlan())).explanations;
  expect(plan).toMatchObject({ subject: "plan", status: "failed", reason: "task", cause: { seq: 27 } });
  expect(told(plan)).toMatch(/approved.*turn.started task 2.*EROFS.*turn.failed The registry said 403/s);
  expect(told(plan)).not.toContain("turn.started task 1");
  expect(plan.next.join(" ")).toContain("/plan run");
  expect(goal).toMatchObject({ subject: "goal", followsPlan: true });
});

test("it explains any earlier point", async () => {
  const [plan] = (await why(await failedPlan(), { at: 11 })).explanations;
  expect(plan).toMatchObject({ status: "awaiting_approval", next: [expect.stringContaining("/plan approve")] });
  expect(plan.chain.at(-1).seq).toBe(11);
});

test("it quotes nothing from an abandoned branch", async () => {
  const store = await stalledGoal(undefined, ({ send }) => send({ type: "rewind", to: 3 }));
  const [goal] = (await why(store)).explanations;
  expect(goal.reason).toBe("branched");
  expect(told(goal)).not.toMatch(/EROFS|no_progress/);
});

const calls = (name, input) => async (turn) => void (await turn.call(name, input));
const fails = async () => Promise.reject(new Error("401 Unauthorized"));
const needsUser = { outcome: "needs_user", reason: "Which region?" };

test.each([
  ["a turn that threw", { agent: fails, checker: answers(met) }, "paused", "401 Unauthorized", "/goal resume"],
  ["a spent budget", { checker: answers(unmet()), limits: { goalTurns: 1 } }, "paused", "goalTurns", "allowance"],
  ["a checker that rambles", { checker: answers("Looks fine!") }, "paused", "Looks fine!", "--checker"],
  ["a check that needs the user", { checker: answers(needsUser) }, "waiting", "Which region?", "Send a message"],
  ["a question", { agent: calls("ask", { question: "Tabs?" }), checker: fails }, "waiting", "Tabs?", "Answer"],
  ["a wait", { agent: calls("wait", { signal: "ci" }), checker: fails }, "waiting", '"ci"', 'signal "ci"'],
  ["a met check", { checker: answers(met) }, "completed", "It holds.", "/goal <text>"],
  ["steering", {}, "active", "Do it", "each message"],
  ["nobody to run it", { checker: fails, runTurns: false }, "active", "Do it", "has not started"],
])("a goal, after %s", async (_, options, status, cause, next) => {
  const { store, say, log } = harness(options);
  const run = say("/goal Do it");
  await (options.runTurns === false ? expect.poll(log).not.toEqual([]) : run);
  const [goal] = (await why(store)).explanations;
  expect(goal).toMatchObject({ subject: "goal", status, cause: { text: expect.stringContaining(cause) } });
  expect(goal.next.join(" ")).toContain(next);
});

test("a turn under way shows the call that it hangs on", async () => {
  const hang = latch();
  const { store, say } = harness({ agent: (turn) => turn.guard({ name: "deploy", input: {} }, hang.wait) });
  say("/goal Do it");
  await hang.reached;
  const [goal] = (await why(store)).explanations;
  expect(goal.chain.at(-1)).toMatchObject({ type: "tool.called", name: "deploy" });
  expect(goal.next.join(" ")).toContain("If its process has died");
});

test("a thread with no goal and no plan still tells of its failed turn", async () => {
  expect(await after("hello", { agent: fails })).toMatchObject({
    subject: "thread",
    reason: "turn_error",
    cause: { text: "401 Unauthorized" },
  });
});

test("a planning turn that threw is the cause of a plan still in draft", async () => {
  expect(await after("/plan Ship it", { agent: fails })).toMatchObject({
    subject: "plan",
    status: "draft",
    cause: { type: "turn.failed", text: "401 Unauthorized" },
  });
});

test("a goal that is being restated waits on its question", async () => {
  expect(await after("/goal faster", { restate: async () => ({ question: "How fast?" }) })).toMatchObject({
    subject: "thread",
    status: "waiting",
    cause: { text: "How fast?" },
  });
});

test("a restated goal's chain starts with the user's words, and holds nothing of the goal before", async () => {
  const { store, say } = harness({ restate: async ({ text }) => ({ objective: `Restated ${text}` }) });
  await say("/goal first");
  await say("/goal second");
  const [goal] = (await why(store)).explanations;
  expect(told(goal)).toMatch(/^input.received \/goal second.*goal.set.*Restated second/s);
  expect(told(goal)).not.toContain("first");
});
