// One workflow that loops over steps. DBOS commits each step's output before it starts the next.
import assert from "node:assert/strict";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { assertStored, range, stepOutput, timeSteps } from "./work.js";

export async function steps(params) {
  const { work, place } = params;
  const workflow = DBOS.registerWorkflow(
    async (first, end) => {
      for (let index = first; index < end; index++) {
        await DBOS.runStep(async () => stepOutput[work](index), { name: "step" });
      }
    },
    { name: "work" },
  );
  DBOS.setConfig({
    name: "bench",
    systemDatabaseUrl: place.url,
    systemDatabaseSchemaName: place.schema,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: "error",
  });
  await DBOS.launch();
  /** The workflows of a thread: one for each message, and else one for all its steps. */
  const parts = (id, steps) =>
    work === "messages" ? range(steps, (index) => [`${id}-${index}`, index, index + 1]) : [[id, 0, steps]];
  const subject = {
    async run(id, steps) {
      for (const [part, first, end] of parts(id, steps))
        await DBOS.withNextWorkflowID(part, () => workflow(first, end));
    },
    async check(id, steps) {
      const outputs = [];
      for (const [part] of parts(id, steps)) {
        assert.equal((await DBOS.getWorkflowStatus(part)).status, "SUCCESS");
        outputs.push(...(await DBOS.listWorkflowSteps(part)).map(({ output }) => output));
      }
      assertStored(outputs, work, steps);
    },
  };
  const figures = await timeSteps(subject, params);
  await DBOS.shutdown();
  return figures;
}
