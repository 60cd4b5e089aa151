import { lstat, readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const SKIPPED = new Set([".git", "node_modules"]);
const LARGEST_FILE = 2 * 1024 * 1024;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The real location of `path`, which need not exist yet. Throws if that is outside `root`, through a link or not. */
export async function confine(root: string, path: string): Promise<string> {
  const home = await realpath(root);
  const wanted = resolve(home, path);
  let existing = wanted;
  while (!(await lstat(existing).catch(() => false))) existing = dirname(existing);
  const real = await realpath(existing).catch(() => {
    throw new Error(`${path} goes through a link that leads nowhere.`);
  });
  const target = join(real, relative(existing, wanted));
  const inside = relative(home, target);
  const parts = inside.split(sep);
  if (parts[0] === ".." || isAbsolute(inside)) throw new Error(`${path} is outside the project's folder.`);
  // Whoever can write there decides what the next git command runs.
  if (parts.some((part) => part.toLowerCase() === ".git")) throw new Error(`${path} belongs to git.`);
  return target;
}

/** Every file at or under `path`, in order, relative to `root`. Links are not followed. */
export async function* walk(root: string, path: string): AsyncGenerator<string> {
  const home = await realpath(root);
  const start = await confine(root, path);
  yield* (await stat(start)).isFile() ? [relative(home, start)] : under(start);

  async function* under(folder: string): AsyncGenerator<string> {
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
      if (SKIPPED.has(entry.name)) continue;
      if (entry.isDirectory()) yield* under(join(folder, entry.name));
      else if (entry.isFile()) yield relative(home, join(folder, entry.name));
    }
  }
}

/** Refuses what is not UTF-8, which an edit would damage. */
export async function readText(root: string, path: string): Promise<string> {
  const file = await confine(root, path);
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  if (stats.size > LARGEST_FILE) throw new Error(`${path} is larger than the limit of 2 MiB.`);
  return utf8.decode(await readFile(file));
}
