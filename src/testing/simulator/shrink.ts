/** The fields without which a step or call is none. */
const ESSENTIAL = new Set([
  "steps",
  "do",
  "message",
  "otherwise",
  "command",
  "decision",
  "back",
  "ms",
  "effect",
  "name",
  "input",
  "status",
]);

/** Each copy of a JSON value that lacks one part, the largest parts first. */
function* smaller(value: unknown): Generator<unknown> {
  if (Array.isArray(value)) {
    for (let size = value.length; size >= 1; size >>= 1) {
      for (let start = value.length - size; start >= 0; start -= size) yield value.toSpliced(start, size);
    }
    for (const [index, item] of value.entries()) for (const less of smaller(item)) yield value.with(index, less);
  } else if (typeof value === "object" && value !== null) {
    for (const [key, field] of Object.entries(value).reverse()) {
      const { [key]: _, ...without } = value as Record<string, unknown>;
      if (!ESSENTIAL.has(key)) yield without;
      if (key !== "command" && key !== "input") for (const less of smaller(field)) yield { ...value, [key]: less };
    }
  }
}

/** Drops steps and options for as long as `fails` still gives a result, and returns the last that it gave. */
export async function shrink<Input, Result>(
  input: Input,
  result: Result,
  fails: (candidate: Input) => Promise<Result | undefined>,
): Promise<Result> {
  for (const candidate of smaller(input) as Generator<Input>) {
    const failure = await fails(candidate);
    if (failure) return shrink(candidate, failure, fails);
  }
  return result;
}
