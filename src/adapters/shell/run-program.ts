import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { errorText, GoalpostError } from "../../events/error.ts";
import { excerpt } from "./excerpt.ts";

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** How long output may go on after the exit. Only a process that left the group can hold the pipes open. */
const DRAIN_MS = 500;
const HAS_GROUPS = process.platform !== "win32";
const running = new Set<ChildProcess>();

/** Runs a program in a process group of its own, which is killed when it exits, on `abort`, or when this process exits. */
export async function runProgram(
  program: string,
  args: readonly string[],
  cwd: string | undefined,
  abort: AbortSignal,
): Promise<Exit> {
  abort.throwIfAborted();
  const child = await start(program, args, cwd);
  const stdout = excerpt(child.stdout);
  const stderr = excerpt(child.stderr);
  const stop = () => kill(child);
  let drain: NodeJS.Timeout | undefined;

  if (running.size === 0) process.on("exit", killAll);
  running.add(child);
  abort.addEventListener("abort", stop);
  if (abort.aborted) stop();
  child.once("exit", () => {
    stop();
    abort.removeEventListener("abort", stop);
    running.delete(child);
    if (running.size === 0) process.off("exit", killAll);
    drain = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });

  await once(child, "close");
  clearTimeout(drain);
  abort.throwIfAborted();
  return { code: child.exitCode, signal: child.signalCode, stdout: stdout(), stderr: stderr() };
}

async function start(program: string, args: readonly string[], cwd: string | undefined) {
  try {
    const child = spawn(program, args, { cwd, detached: HAS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
    await once(child, "spawn");
    return child;
  } catch (error) {
    // The system reports a missing folder just as it does a missing program, so name both.
    const message = `Could not start "${program}" in ${cwd ?? process.cwd()}: ${errorText(error)}`;
    throw new GoalpostError("invalid_argument", message, { cause: error });
  }
}

function kill(child: ChildProcess): void {
  try {
    if (HAS_GROUPS && child.pid) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // The group is already gone.
  }
}

function killAll(): void {
  running.forEach(kill);
}
