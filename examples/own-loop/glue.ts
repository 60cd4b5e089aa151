import type { Agent, ToolResult } from "goalpost";
import type { Loop } from "./loop.ts";

/** Lets goalpost give turns to the host's loop, which keeps its own transcript and runs its own tools. */
export function agentOf(loop: Loop): Agent {
  return (turn) => {
    const open = new Map<string, { end(result: ToolResult): Promise<void> }>();
    return loop.prompt(turn.prompt, {
      note: turn.context,
      signal: turn.signal,
      extraTools: turn.tools.map((tool) => ({ ...tool, run: ({ id, input }) => turn.call(tool.name, input, { id }) })),
      async beforeTool(call, { readOnly }) {
        const gate = await turn.begin({ ...call, readOnly });
        if ("denied" in gate) return gate.denied;
        open.set(call.id, gate);
        return undefined;
      },
      async afterTool(call, result) {
        await open.get(call.id)?.end(result);
      },
      async afterReply({ text, tokens }) {
        turn.text(text && `${text}\n`);
        await turn.spend({ input_tokens: tokens.input, output_tokens: tokens.output });
      },
      shouldStop: () => turn.ended,
    });
  };
}
