import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createEngine, memoryStore } from "goalpost";
import { modelAgent, modelChecker } from "goalpost/ai-sdk";

const model = createOpenAICompatible({ name: "scripted", baseURL: "http://scripted.invalid" })("scripted");
createEngine({ store: memoryStore(), agent: modelAgent({ model }), checker: modelChecker({ model }) });
