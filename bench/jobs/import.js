// This file imports nothing, so that the process has loaded none of what it times.
export async function time({ specifier }) {
  const start = performance.now();
  const exports = await import(specifier);
  const ms = performance.now() - start;
  if (Object.keys(exports).length === 0) throw new Error(`${specifier} exports nothing.`);
  return { ms };
}
