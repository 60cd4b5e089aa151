// Exits 0 when dist/ is newer than all of src/, so that an example builds first only if it must.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changed = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = readdirSync("src", { recursive: true, encoding: "utf8" });
process.exitCode = sources.every((path) => changed(join("src", path)) <= changed("dist/index.js")) ? 0 : 1;
