import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";

const schema = z.object({
  /** Whether the goal line stays once the goal is achieved. */
  achieved: z.enum(["show", "hide"]).default("show"),
  /** The sample project's folder, so that a restart finds it again. */
  sample: z.string().optional(),
});

/** What the console remembers between runs, apart from threads. */
export class Settings {
  values = schema.parse({});
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    try {
      this.values = schema.parse(JSON.parse(readFileSync(file, "utf8")));
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === "ENOENT") return;
      throw new Error(`Cannot read ${file}. Mend it or remove it. ${(cause as Error).message}`, { cause });
    }
  }

  save(change: Partial<Settings["values"]>): void {
    this.values = { ...this.values, ...change };
    const draft = `${this.#file}.${process.pid}`;
    mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(this.values, null, 2)}\n`);
    renameSync(draft, this.#file);
  }
}
