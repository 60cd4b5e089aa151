import { execSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../harness/prepare.js";
import { folderBytes } from "./work.js";

/** Packs the package, with its declarations, and installs the tarball into an empty project. */
export function size({ place: { folder } }) {
  const run = (command) => execSync(command, { cwd: folder, stdio: ["ignore", "ignore", 2] });
  run(`npm pack --loglevel=error ${JSON.stringify(ROOT)}`);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  run(`npm install --prefer-offline --no-audit --no-fund --loglevel=error ./${tarball}`);
  return { bytes: folderBytes(join(folder, "node_modules")) };
}
