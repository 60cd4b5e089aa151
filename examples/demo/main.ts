import { parseArgs } from "node:util";
import { runLive } from "./live.ts";
import { runScripted } from "./scripted.ts";

const USAGE = `Usage:
  npm start                                           a plan and a goal, with a scripted model
  npm start -- --model NAME --url URL "your request"  the same project, with a real model

URL is an OpenAI-compatible endpoint, such as http://localhost:11434/v1. If it needs a key, set MODEL_API_KEY.
A request is planned first, and runs once you approve. Start it with "/goal " to drive a goal instead.`;

function start(): Promise<boolean> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { model: { type: "string" }, url: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  const { model, url, help } = values;
  const request = positionals.join(" ").trim();
  if (help) {
    console.log(USAGE);
    return Promise.resolve(true);
  }
  if (!model && !url && !request) return runScripted();
  if (!model || !url || !request) throw new Error("A real model needs --model, --url and a request.");
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new Error(`--url needs an http or https URL, not ${url}.`);
  return runLive({ name: model, url, request });
}

let running: Promise<boolean>;
try {
  running = start();
} catch (error) {
  console.error(`${(error as Error).message}\n\n${USAGE}`);
  process.exit(2);
}
process.exitCode = (await running) ? 0 : 1;
