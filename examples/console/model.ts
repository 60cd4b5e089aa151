import { pathToFileURL } from "node:url";
import type { LanguageModel } from "ai";
import { GOAL_REQUEST, PLAN_REQUEST, sampleScript } from "../shared/sample-script.ts";
import { type Script, scriptedModel } from "../shared/scripted-model.ts";

/** What the scripted model can answer. */
export const SUGGESTIONS = [`/plan ${PLAN_REQUEST}`, `/goal ${GOAL_REQUEST}`, "run node --test", "ask me something"];

const QUESTION = { question: "Which unit should parse learn next?", options: ["Days", "Milliseconds", "None"] };

const script: Script = (turn) => {
  const command = /^run (.+)/.exec(turn.prompt)?.[1];
  if (command) return [{ calls: [["shell", { command }]] }];
  if (/^ask me/i.test(turn.prompt)) return [{ calls: [["ask", QUESTION]] }];
  if (QUESTION.options.includes(turn.prompt)) return [{ say: `${turn.prompt} it is.` }];
  return sampleScript(turn);
};

export const scripted = (): LanguageModel => scriptedModel(script, { wordMs: 25 });

/** `name` is a model at `url`, a module that exports one, or `provider:id` for the package `@ai-sdk/provider`. */
export async function loadModel(name: string, url: string | undefined): Promise<LanguageModel> {
  if (url !== undefined) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error(`--url needs an http(s) URL, not ${url}.`);
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const apiKey = process.env.MODEL_API_KEY;
    return createOpenAICompatible({ name: "console", baseURL: url, apiKey, includeUsage: true })(name);
  }
  if (/\.m?[jt]s$/.test(name)) {
    const { default: model } = await import(pathToFileURL(name).href);
    if (!model) throw new Error(`${name} needs an AI SDK model as its default export.`);
    return model;
  }

  const [, provider, id] = /^([a-z0-9-]+):(.+)$/.exec(name) ?? [];
  if (!id) throw new Error(`--model needs provider:id, a module, or a --url beside it. It got ${name}.`);
  const exported = await import(`@ai-sdk/${provider}`).catch((cause) => {
    throw new Error(`Cannot load @ai-sdk/${provider}: is it installed? ${cause.message}`, { cause });
  });
  // Each package exports a ready provider, which reads its key from the environment.
  const ready = Object.values<{ languageModel?(id: string): LanguageModel }>(exported).find(
    (value) => value?.languageModel,
  );
  if (!ready?.languageModel) throw new Error(`@ai-sdk/${provider} needs setting up: give --model a module.`);
  return ready.languageModel(id);
}
