import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tempPath } from "./stores.ts";

/** Runs a program on a copy of the built package that has its dependencies and no optional peer. Gives its output. */
export function runWithoutPeers(program: string): Buffer {
  const folder = tempPath();
  for (const name of ["dist", "package.json"]) cpSync(name, join(folder, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link);
  }
  return execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: folder, env: {} });
}
