import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { confine, readText, walk } from "./folder.ts";

const MOST_LINES = 200;
const path = z.string().describe("Relative to the project's folder");

/** Tools that read and change the files under `root`, and no others. */
export function fileTools(root: string) {
  return {
    list: {
      description: "Lists the project's files, or those under one folder.",
      inputSchema: z.object({ path: path.optional() }),
      readOnly: true,
      execute: (input: { path?: string }) => firstLines(walk(root, input.path ?? "."), "No files."),
    },
    read: {
      description: "Reads a text file.",
      inputSchema: z.object({ path }),
      readOnly: true,
      execute: (input: { path: string }) => readText(root, input.path),
    },
    search: {
      description: "Finds the lines that contain some exact text, in any letter case.",
      inputSchema: z.object({ text: z.string().min(1), path: path.optional() }),
      readOnly: true,
      execute: (input: { text: string; path?: string }) =>
        firstLines(matches(root, input.path ?? ".", input.text.toLowerCase()), "No matches."),
    },
    write: {
      description: "Creates a file, or replaces all of it.",
      inputSchema: z.object({ path, content: z.string() }),
      async execute(input: { path: string; content: string }) {
        const file = await confine(root, input.path);
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, input.content);
        return `Wrote ${input.path}.`;
      },
    },
    edit: {
      description: "Replaces a piece of text that occurs exactly once in a file.",
      inputSchema: z.object({ path, find: z.string().min(1), replace: z.string() }),
      async execute(input: { path: string; find: string; replace: string }) {
        const pieces = (await readText(root, input.path)).split(input.find);
        if (pieces.length !== 2)
          throw new Error(`That text occurs ${pieces.length - 1} times in ${input.path}, not once.`);
        await writeFile(await confine(root, input.path), pieces.join(input.replace));
        return `Edited ${input.path}.`;
      },
    },
  };
}

async function* matches(root: string, start: string, wanted: string): AsyncGenerator<string> {
  for await (const file of walk(root, start)) {
    // Binary and very large files are passed over.
    const text = await readText(root, file).catch(() => "");
    for (const [index, line] of text.split("\n").entries()) {
      if (line.toLowerCase().includes(wanted)) yield `${file}:${index + 1}: ${line.trim().slice(0, 300)}`;
    }
  }
}

async function firstLines(source: AsyncIterable<string>, none: string): Promise<string> {
  const lines: string[] = [];
  for await (const line of source) {
    if (lines.length === MOST_LINES) return `${lines.join("\n")}\n… and more. Narrow it with a path.`;
    lines.push(line);
  }
  return lines.join("\n") || none;
}
