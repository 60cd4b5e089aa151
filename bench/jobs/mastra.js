// One step in a `dountil`, which stores a snapshot each time round. `foreach` would store only at its end.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import { z } from "zod";
import { assertStored, stepOutput, timeSteps } from "./work.js";

export async function steps(params) {
  const { work, place } = params;
  const schemas = { inputSchema: z.any(), outputSchema: z.any() };
  let onStep;
  const step = createStep({
    id: "step",
    ...schemas,
    async execute({ inputData: { steps, outputs }, runId }) {
      if (onStep) await onStep(runId, outputs);
      return { steps, outputs: [...outputs, stepOutput[work](outputs.length)] };
    },
  });
  const loop = createWorkflow({ id: "loop", ...schemas, options: { validateInputs: false } })
    .dountil(step, async ({ inputData: { steps, outputs } }) => outputs.length === steps)
    .commit();
  const storage = new LibSQLStore({ id: "bench", url: `file:${join(place.folder, "mastra.db")}` });
  const workflow = new Mastra({ workflows: { loop }, storage, logger: false }).getWorkflow("loop");
  const stored = async (runId) =>
    (await storage.getStore("workflows")).loadWorkflowSnapshot({ workflowName: "loop", runId });

  const subject = {
    run: async (runId, steps) => (await workflow.createRun({ runId })).start({ inputData: { steps, outputs: [] } }),
    async check(runId, steps) {
      const { status, result } = await stored(runId);
      assert.equal(status, "success");
      assertStored(result.outputs, work, steps);
    },
  };
  const figures = await timeSteps(subject, params);

  // Each snapshot replaces the last, so only a run that looks as it goes can show that every step was stored.
  onStep = async (runId, outputs) => assert(JSON.stringify(await stored(runId)).includes(outputs.at(-1) ?? ""));
  await subject.run("watched", params.steps);
  await subject.check("watched", params.steps);
  return figures;
}
