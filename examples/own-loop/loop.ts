// The host's own agent: its loop, its transcript and its tools. It knows nothing of goalpost.

export interface Call {
  id: string;
  name: string;
  input: unknown;
}

export interface Result {
  ok: boolean;
  output: string;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: object;
  readOnly?: boolean;
  run(call: Call): Promise<Result>;
}

export type Entry =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: Call[] }
  | ({ role: "tool"; callId: string } & Result);

/** `note` is shown to the model after the transcript, and is not part of it. */
export type Model = (request: {
  transcript: readonly Entry[];
  note?: string;
  tools: readonly Tool[];
  signal?: AbortSignal;
}) => Promise<{ text: string; calls: Call[]; tokens: { input: number; output: number } }>;

export interface Hooks {
  note?: string;
  /** Offered beside the loop's own. The before and after hooks do not see their calls. */
  extraTools?: Tool[];
  signal?: AbortSignal;
  afterReply?(reply: Awaited<ReturnType<Model>>): Promise<void>;
  /** Returns a reason to block the call. */
  beforeTool?(call: Call, tool: Tool): Promise<string | undefined>;
  afterTool?(call: Call, result: Result): Promise<void>;
  shouldStop?(): boolean;
}

export class Loop {
  readonly transcript: Entry[] = [];
  readonly #model: Model;
  readonly #tools: Tool[];

  constructor(model: Model, tools: Tool[]) {
    this.#model = model;
    this.#tools = tools;
  }

  /** Asks the model, and runs its calls, until it makes none. */
  async prompt(text: string, hooks: Hooks = {}): Promise<void> {
    const { transcript } = this;
    const tools = [...this.#tools, ...(hooks.extraTools ?? [])];
    transcript.push({ role: "user", text });
    while (!hooks.shouldStop?.()) {
      const reply = await this.#model({ transcript, note: hooks.note, tools, signal: hooks.signal });
      transcript.push({ role: "assistant", text: reply.text, calls: reply.calls });
      await hooks.afterReply?.(reply);
      if (reply.calls.length === 0) return;
      for (const call of reply.calls) {
        const tool = tools.find(({ name }) => name === call.name);
        const result = tool ? await this.#run(tool, call, hooks) : { ok: false, output: `No tool ${call.name}.` };
        transcript.push({ role: "tool", callId: call.id, ...result });
      }
    }
  }

  async #run(tool: Tool, call: Call, hooks: Hooks): Promise<Result> {
    if (!this.#tools.includes(tool)) return tool.run(call);
    const blocked = await hooks.beforeTool?.(call, tool);
    if (blocked !== undefined) return { ok: false, output: blocked };
    const result = await tool.run(call).catch((error) => ({ ok: false, output: String(error) }));
    await hooks.afterTool?.(call, result);
    return result;
  }
}
