import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { createEngine } from "goalpost";
import { engineOptions } from "./agent.ts";

const engine = createEngine({ ...engineOptions(), runTurns: false });

// POST a message to /<thread id>. A real server would first check who is asking.
const server = createServer(async (request, response) => {
  if (request.method !== "POST" || request.headers.origin) return void response.writeHead(403).end();
  try {
    const run = engine.stream({ threadId: request.url?.slice(1) ?? "", message: await text(request) });
    for await (const event of run) {
      if (event.type === "turn.ended") response.write(`${event.text}\n`);
      if (event.type === "turn.aborted") response.write(`A turn was cut short (${event.cause})\n`);
      if (event.type === "action") response.write(`${event.result.message}\n`);
    }
    response.end();
  } catch (error) {
    response.end(`${error}\n`);
  }
});

server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
