import type { Checker } from "../../engine/ports.ts";
import { GoalpostError } from "../../events/error.ts";
import { oneLine } from "../../events/text.ts";
import { runProgram } from "./run-program.ts";

export interface CommandCheckerOptions {
  /** Default: the working directory of this process. */
  cwd?: string;
}

/** Met when the program exits 0. Runs it directly, with no shell. */
export function commandChecker(argv: readonly string[], options: CommandCheckerOptions = {}): Checker {
  const [program, ...args] = Array.isArray(argv) ? argv : [];
  if (!program || !isArgument(program) || !args.every(isArgument)) {
    const expected = 'a program and its arguments as an array of strings without NUL, such as ["npm", "test"]';
    throw new GoalpostError("invalid_argument", `commandChecker takes ${expected}`);
  }
  const cwd = options?.cwd;
  if (typeof options !== "object" || (cwd !== undefined && !(cwd && isArgument(cwd)))) {
    throw new GoalpostError("invalid_argument", "The options of commandChecker are { cwd }, with the path of a folder");
  }
  const name = `\`${oneLine(argv.join(" "))}\``;

  return async (check) => {
    const { code, signal, stdout, stderr } = await runProgram(program, args, cwd, check.signal);
    if (code === 0) return { outcome: "met", reason: `${name} passed.` };
    // A repeated reason is how the engine notices a stall: so no timings, and no interleaving of the two streams.
    const ending = signal ? `was killed by ${signal}` : `exited with code ${code}`;
    const parts = [`${name} ${ending}.`, stdout && `stdout:\n${stdout}`, stderr && `stderr:\n${stderr}`];
    return { outcome: "unmet", reason: parts.filter(Boolean).join("\n\n") };
  };
}

function isArgument(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}
