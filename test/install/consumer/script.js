/** The calls of a turn. It tries to write in each, so planning must deny it. */
export function callsFor(toolNames) {
  const calls = [["write", {}]];
  if (toolNames.includes("plan"))
    calls.push(["plan", { goal: "Two lines", tasks: [{ title: "One" }, { title: "Two" }] }]);
  if (toolNames.includes("task")) calls.push(["task", { status: "done" }]);
  return calls;
}
