import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { tempPath } from "../support/stores.ts";

test("without fast-check, all but the arbitraries work, and they say what to install", () => {
  const folder = tempPath();
  for (const name of ["dist", "package.json"]) cpSync(name, join(folder, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link);
  }
  const program = `
    import { arbitraries, checkLifecycles } from "goalpost/testing";
    await checkLifecycles(undefined, { runs: 1 });
    await arbitraries().catch((error) => console.log(error.code, error.message));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: folder, env: {} });
  expect(String(output)).toMatch(/^missing_dependency .*Install fast-check/);
});
