import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { postgresPrograms, startPostgres } from "./postgres-server.ts";

declare module "vitest" {
  interface ProvidedContext {
    tempFolder: string;
    postgresUrl: string | undefined;
  }
}

/** Gives the whole run one temp folder and one PostgreSQL server, and removes both afterwards. */
export default async function setup(project: TestProject) {
  const missing = "PostgreSQL's server programs (initdb, pg_ctl) are not installed";
  if (!postgresPrograms()) {
    if (process.env.GOALPOST_NO_SKIP === "1") throw new Error(`${missing}, and GOALPOST_NO_SKIP=1 allows no skip.`);
    console.warn(`Skipping every test of the Postgres store and of workers: ${missing}.`);
  }
  const server = postgresPrograms() ? await startPostgres() : undefined;
  const folder = mkdtempSync(join(tmpdir(), "goalpost-test-"));
  project.provide("postgresUrl", server?.url);
  project.provide("tempFolder", folder);
  return async () => {
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  };
}
