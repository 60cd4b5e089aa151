import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { show } from "goalpost/replay";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { harness } from "../support/harness.ts";
import { durableKinds, postgresUrl, tempPath } from "../support/stores.ts";
import { edited, exportText, failedPlan, saved, stalledGoal } from "./runs.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

function start(args, input = "") {
  const child = spawn(process.execPath, [CLI, ...args]);
  const output = { out: "", err: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.out += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.err += text));
  child.stdin.end(input);
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}

const goalpost = (...args) => start(args).ended;

async function succeeds(...args) {
  const { code, out, err } = await goalpost(...args);
  expect({ code, err }).toEqual({ code: 0, err: "" });
  return out;
}

/** What is in a folder or file, to show that nothing was written. */
const contents = (path) =>
  statSync(path).isFile()
    ? readFileSync(path, "hex")
    : readdirSync(path).map((name) => [name, contents(join(path, name))]);

let goal;
let plan;
beforeAll(async () => {
  const branched = await stalledGoal(undefined, async ({ send, say }) => {
    await send({ type: "rewind", to: 12 });
    await say("/goal resume");
  });
  goal = await saved(tempPath(".jsonl"), await exportText(branched));
  plan = await saved(tempPath(".jsonl"), await exportText(await failedPlan()));
});

describe.concurrent.each(durableKinds)("on $name", ({ name, fresh }) => {
  test("imports, reads without writing, exports the same, and forks", async ({ expect }) => {
    const { source } = await fresh();
    expect(await start(["import", "-", source], readFileSync(goal)).ended).toMatchObject({
      code: 0,
      out: "Imported t: 66 events.\n",
    });
    const before = name === "postgres" || contents(source);
    expect(await succeeds("export", source, "t")).toBe(readFileSync(goal, "utf8"));
    expect(await succeeds("verify", source)).toContain("t is sound: 66 events");
    expect(name === "postgres" || contents(source)).toEqual(before);

    await succeeds("fork", source, "t", "--at", "#12", "--as", "second try");
    expect(await succeeds("threads", source)).toMatch(/^t .* 66 .*paused: no_progress +Write café.txt$/m);
    expect(await succeeds("why", source, "second try")).toContain("Goal paused (branched)");
  });

  test("follows what another process writes", async ({ expect, onTestFinished }) => {
    const { source, open } = await fresh();
    await stalledGoal({ store: open() }, async ({ say }) => {
      const { child, output, ended } = start(["log", source, "t", "--follow", "--tail", "1", "--to", "37"]);
      onTestFinished(() => void child.kill());
      await expect.poll(() => output.out, { timeout: 30_000 }).toContain("goal.paused");
      await say("/goal clear");
      expect(await ended).toMatchObject({ code: 0, out: expect.stringMatching(/#36.*\n#37.*goal.cleared.*\n$/) });
    });
  });
});

test("each report reads well", async () => {
  const reports = await Promise.all([
    succeeds("why", plan),
    succeeds("show", plan),
    succeeds("diff", plan, "--from", "24"),
    succeeds("log", plan, "--from", "23", "--to", "24", "--full"),
    succeeds("stats", goal),
    succeeds("tree", goal),
  ]);
  await expect(reports.join("\n")).toMatchFileSnapshot("reports.txt");
});

test("show --json prints the ThreadState", async () => {
  expect(JSON.parse(await succeeds("show", plan, "--at", "20", "--json"))).toEqual(await show(plan, { at: 20 }));
});

test("a finding exits with 1", async () => {
  const { store } = await edited(await failedPlan(), "task.started", (event) => Object.assign(event, { to: "done" }));
  const forged = await saved(tempPath(), await exportText(store));
  const cut = await saved(tempPath(), readFileSync(plan).subarray(0, -30));
  const checker = await saved(tempPath(".mjs"), 'export default async () => ({ outcome: "met", reason: "Fine." });');
  const results = await Promise.all([
    goalpost("verify", forged),
    goalpost("rerun", forged),
    goalpost("rerun", goal, "--checker", checker),
    goalpost("log", cut),
  ]);
  expect(results.map(({ code }) => code)).toEqual([1, 1, 1, 1]);
  expect(results[0].out).toMatch(/fault at #15 \(legal-moves\).*→ #15/s);
  expect(results[1].out).toMatch(/diverges at #15.*"done" → "doing"/s);
  expect(results[2].out).toMatch(/otherwise at 7 of 7 checks.*Fine\.\n {2}leads to {2}goal.completed/s);
  expect(results[3]).toMatchObject({ out: expect.stringContaining("#24"), err: expect.stringContaining("line 28") });
});

test("a change deep in a long text, or in its spaces alone, is in view", async () => {
  const { store, say } = harness({ agent: () => Promise.reject(new Error(`${"log ".repeat(200)}exit 1`)) });
  await say("/goal Build");
  const forged = await edited(store, "goal.paused", ({ stop }) => {
    stop.detail = stop.detail.replace("exit 1", "exit  1");
  });
  const { out } = await goalpost("rerun", await saved(tempPath(), await exportText(forged.store)));
  expect(out).toMatch(/~ stop.detail +…[log ]+exit {2}1" → …[log ]+exit 1"\n/);
});

test("misuse exits with 2, and says what is wrong", async () => {
  const cases = [
    [["lgo", plan], "Did you mean log?"],
    [["show", plan, "--at", "1.5"], "whole number"],
    [["why", plan, "other"], 'It holds "t"'],
    [["fork", plan, "--as", "x"], "Import it into a store"],
    [["rerun", plan, "--checker", await saved(tempPath(".mjs"), "export const judge = 1")], "It exports judge"],
  ];
  const results = await Promise.all(cases.map(([args]) => goalpost(...args)));
  expect(results).toEqual(cases.map(([, text]) => ({ code: 2, out: "", err: expect.stringContaining(text) })));
});

test("every verb's help has an example", async () => {
  const { VERBS } = await import("../../src/cli/program.ts");
  for (const verb of VERBS) {
    let help = "";
    verb.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Examples?:\\n  goalpost ${verb.name()} `));
  }
  expect(await succeeds("why", "--help")).toContain("goalpost why run.jsonl");
});

test("logged text cannot command the terminal", async () => {
  const sly = "\u001b]0;title\u0007\u001b[2J\u009b31m\r\b\u202e";
  const { store, engine } = harness({
    async agent(turn) {
      await turn.call("todo", { todos: [sly] });
      await turn.call(sly, { [sly]: sly });
      throw new Error(sly);
    },
  });
  await engine.stream({ threadId: sly, message: `/goal ${sly}` });
  const path = await saved(tempPath(), await exportText(store));
  const runs = [["log", "--full"], ["why"], ["show", "--json"], ["stats"], ["show", "wrong"]];
  for (const { out, err } of await Promise.all(runs.map(([verb, ...rest]) => goalpost(verb, path, ...rest)))) {
    expect(out + err).toContain("title");
    expect(out + err).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test("a password is never printed", async () => {
  const url = "postgres://me:hunter2@db.invalid/app";
  const runs = [[url], ["show", plan, url], ["show", plan, `--db=${url}`], ["show", url.replace("postgres", "mysql")]];
  if (postgresUrl) runs.push(["threads", `${new URL("no_such_database", postgresUrl)}?password=hunter2`]);
  for (const { code, err } of await Promise.all(runs.map((args) => goalpost(...args)))) {
    expect(code).toBe(2);
    expect(err).not.toContain("hunter2");
  }
});

test("a closed pipe is quiet", async () => {
  const { store, say } = harness();
  for (let index = 0; index < 20; index++) await say("x".repeat(100_000));
  const { child, ended } = start(["export", await saved(tempPath(), await exportText(store))]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, err: "" });
});
