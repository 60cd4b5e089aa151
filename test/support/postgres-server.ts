import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

export interface PostgresServer {
  url: string;
  /** "fast" ends sessions with an error; "immediate" is a crash, followed by recovery. */
  restart(mode: "fast" | "immediate"): Promise<void>;
  stop(): Promise<void>;
}

const DEBIAN = "/usr/lib/postgresql";

/** The folder that holds PostgreSQL's server programs, if they are installed. */
export function postgresPrograms(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...versions.map((name) => join(DEBIAN, name, "bin"))];
  return folders.find((folder) => ["initdb", "pg_ctl", "postgres"].every((name) => existsSync(join(folder, name))));
}

/** Starts a server of its own, in a temp folder and on loopback. It syncs to disk only when `durable`. */
export async function startPostgres({ durable = false } = {}): Promise<PostgresServer> {
  const programs = postgresPrograms();
  if (!programs) throw new Error("PostgreSQL's server programs (initdb, pg_ctl) are not installed.");
  const folder = mkdtempSync(join(tmpdir(), "goalpost-pg-"));
  // PostgreSQL refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);

  const data = join(folder, "data");
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(programs, program), ["-D", data, ...args], { cwd: folder, ...user });
  const port = await freePort();
  const settings = `-p ${port} -h 127.0.0.1 -k "" -c max_connections=200 -c fsync=${durable}`;
  const start = () => run("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", settings);

  await run("initdb", "-U", "goalpost", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await start();
  return {
    url: `postgres://goalpost@127.0.0.1:${port}/postgres`,
    async restart(mode) {
      await run("pg_ctl", "stop", "-w", "-m", mode);
      await start();
    },
    async stop() {
      await run("pg_ctl", "stop", "-w", "-m", "immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}
