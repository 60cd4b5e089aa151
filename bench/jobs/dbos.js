// One workflow that loops over steps. DBOS commits each step's output before it starts the next.
import assert from "node:assert/strict";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { assertStored, stepOutput, timeSteps } from "./work.js";

export async function steps(params) {
  const { work, place } = params;
  const workflow = DBOS.registerWorkflow(
    async (steps) => {
      for (let index = 0; index < steps; index++) {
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
  const subject = {
    run: (id, steps) => DBOS.withNextWorkflowID(id, () => workflow(steps)),
    async check(id, steps) {
      assert.equal((await DBOS.getWorkflowStatus(id)).status, "SUCCESS");
      const outputs = (await DBOS.listWorkflowSteps(id)).map(({ output }) => output);
      assertStored(outputs, work, steps);
    },
  };
  const figures = await timeSteps(subject, params);
  await DBOS.shutdown();
  return figures;
}
