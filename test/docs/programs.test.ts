import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { tempPath } from "../support/stores.ts";

const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const BLOCK = /^```ts( no-run)?\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms;

const programs = pages.flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(BLOCK)].map(([, noRun, code, output], index) => ({
    name: `${page.replace(/\W/g, "-")}-${index + 1}`,
    runs: !noRun,
    code,
    output,
  })),
);

/** A project of a user's, which has this package and its development dependencies installed. */
const project = tempPath();
mkdirSync(join(project, "node_modules"), { recursive: true });
for (const name of readdirSync("node_modules"))
  symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
symlinkSync(resolve("."), join(project, "node_modules", "goalpost"));
writeFileSync(join(project, "package.json"), '{ "type": "module" }');

const node = (args, cwd) => promisify(execFile)(process.execPath, args, { cwd });

test.concurrent("every program type-checks", async () => {
  for (const { name, code } of programs) writeFileSync(join(project, `${name}.ts`), code);
  const paths = { goalpost: [resolve("src/entries/index.ts")], "goalpost/*": [resolve("src/entries/*.ts")] };
  const config = { extends: resolve("tsconfig.json"), compilerOptions: { paths }, include: ["*.ts"] };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));
  const { stdout } = await node([resolve("node_modules/typescript/bin/tsc")], project).catch((failure) => failure);
  expect(stdout).toBe("");
});

test.concurrent.each(programs.filter(({ runs }) => runs))(
  "$name prints what its page says",
  async ({ name, code, output }) => {
    const folder = join(project, name);
    mkdirSync(folder);
    writeFileSync(join(folder, "main.js"), transformSync(code, { loader: "ts" }).code);
    const { stdout } = await node(["main.js"], folder);
    if (output !== undefined) expect(stdout).toBe(output);
  },
);

test.each(pages)("the links in %s lead somewhere", (page) => {
  const prose = readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target) || !anchor) return !existsSync(target);
    const headings = readFileSync(target, "utf8").match(/(?<=^#+ ).*/gm);
    return !headings.some(
      (heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-") === anchor,
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
