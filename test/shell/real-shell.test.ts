import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { isReadOnlyCommand } from "goalpost/shell";
import { afterEach, beforeEach, expect, test } from "vitest";
import { mutants } from "./arbitraries.ts";
import { READING } from "./commands.ts";

let root;
let options;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "goalpost-shell-"));
  const cwd = join(root, "project");
  options = { cwd, env: { PATH: process.env.PATH, HOME: cwd }, stdio: "ignore", timeout: 10_000 };
  mkdirSync(join(cwd, "src"), { recursive: true });
  // The last three are what a careless glob would turn into options.
  for (const name of ["a", "src/a.ts", "src/b.ts", "-oout", "-delete", "--output=out.ts"]) {
    writeFileSync(join(cwd, name), "foo\nb\nb\n");
  }
  const commit = "git -c user.name=t -c user.email=t@example.com commit -qam";
  const script = `git init -q --template= && git add . && ${commit} 1 && echo c >> a && ${commit} 2 && echo d >> a`;
  execFileSync("bash", ["-c", script], options);
});

afterEach(() => rmSync(root, { recursive: true }));

/** Leaves out git's index, which `git status` refreshes. */
function snapshot() {
  return readdirSync(root, { recursive: true })
    .filter((name) => !name.endsWith(".git/index"))
    .map((name) => [name, statSync(join(root, name)).isFile() && readFileSync(join(root, name), "latin1")]);
}

/** Each command gets a subshell, so that neither `cd` nor a syntax error carries over. */
function run(shell, commands) {
  const script = 'for each; do (eval "$each"); done; exit 0';
  expect(spawnSync(shell, ["-c", script, shell, ...commands], options).status).toBe(0);
}

test("the snapshot notices what a refused glob does", () => {
  const before = snapshot();
  run("bash", ["sort ./a -o*"]);
  expect(snapshot()).not.toEqual(before);
});

test.each(["bash", "sh"])("accepted commands change nothing in %s", (shell) => {
  const accepted = fc.sample(mutants, { seed: shell.length, numRuns: 300 }).filter(isReadOnlyCommand);
  expect(accepted.length).toBeGreaterThan(30);
  const before = snapshot();
  // A mutant may name the root folder, and would take minutes to search it.
  run(shell, [...READING, ...accepted.filter((command) => !/[\s'"\\]\//.test(command.replaceAll("/dev/null", "")))]);
  expect(snapshot()).toEqual(before);
});
