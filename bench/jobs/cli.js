// The built program, timed from its start to its exit, on the stored thread "goal".
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { count } from "../harness/figures.js";
import { storePath } from "./host.js";
import { timed, verdict } from "./work.js";

const PROGRAM = fileURLToPath(new URL("cli.js", import.meta.resolve("goalpost")));

/** Each verb's arguments, and something that it prints only once it has been through the thread. */
function verbs(source, { events, turns, middle }) {
  const thread = [source, "goal"];
  const allEvents = `${count(events)} events`;
  const lastVerdict = verdict(turns - 1).slice(0, 20);
  return {
    threads: { args: [source], prints: "completed" },
    log: { args: thread, prints: lastVerdict },
    show: { args: [...thread, "--at", middle], prints: verdict(turns / 2 - 1).slice(0, 20) },
    diff: { args: [...thread, "--from", middle], prints: lastVerdict },
    tree: { args: thread, prints: `${events}` },
    why: { args: thread, prints: lastVerdict },
    stats: { args: thread, prints: count(turns) },
    verify: { args: thread, prints: allEvents },
    rerun: { args: thread, prints: allEvents },
    export: { args: thread, prints: lastVerdict },
    import: { args: ["goal.jsonl", "imported.db"], prints: allEvents },
    fork: { args: [...thread, "--as", "copy"], prints: "Forked" },
    inspect: { args: [...thread, "--out", "goal.html"], prints: lastVerdict, into: "goal.html" },
  };
}

export async function verb({ verb, store, place, fixture }) {
  const all = verbs(storePath(store, place), fixture);
  const run = (name) =>
    execFileSync(process.execPath, [PROGRAM, name, ...all[name].args], {
      cwd: place.folder,
      maxBuffer: Number.POSITIVE_INFINITY,
      stdio: ["ignore", "pipe", "inherit"],
    });
  if (verb === "import") writeFileSync(join(place.folder, "goal.jsonl"), run("export"));
  let output;
  const ms = await timed(() => {
    output = run(verb);
  });
  const { prints, into } = all[verb];
  if (into) output = readFileSync(join(place.folder, into));
  assert(output.includes(prints), `${verb} did not print "${prints}":\n${output.subarray(-1000)}`);
  return { ms };
}

/** Until the inspector has started, and served its page and every event. No browser draws them. */
export async function serve({ store, place, fixture }) {
  const start = performance.now();
  const server = spawn(process.execPath, [PROGRAM, "inspect", storePath(store, place), "goal"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    for await (const line of createInterface(server.stdout)) {
      const url = URL.parse(/http:\S+/.exec(line)?.[0]);
      if (!url) continue;
      assert.match(await (await fetch(url)).text(), /<script/);
      url.pathname = "/events";
      assert((await (await fetch(url)).text()).includes(verdict(fixture.turns - 1)));
      return { ms: performance.now() - start };
    }
    assert.fail("inspect printed no address.");
  } finally {
    if (server.kill()) await once(server, "exit");
  }
}
