import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { tempPath } from "../support/stores.ts";

test("without its driver, a store still takes the host's handle, and otherwise says what to install", () => {
  const folder = tempPath();
  for (const name of ["dist", "package.json"]) cpSync(name, join(folder, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link);
  }
  const program = `
    import { postgresStore } from "goalpost/postgres";
    import { sqliteStore } from "goalpost/sqlite";
    process.getBuiltinModule = () => undefined;
    const pool = { totalCount: 0, on() {}, query() {} };
    const handle = { prepare() {}, exec() {} };
    for (const [store, database] of [[postgresStore, pool], [sqliteStore, handle], [postgresStore, "postgres://127.0.0.1/db"], [sqliteStore, "a.db"]]) {
      try { store(database); console.log("made"); } catch (error) { console.log(error.code, error.message); }
    }`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: folder, env: {} });
  expect(String(output).trim().split("\n")).toEqual([
    "made",
    "made",
    expect.stringMatching(/^missing_dependency .*Install pg/),
    expect.stringMatching(/^missing_dependency .*install libsql/),
  ]);
});
