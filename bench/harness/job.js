/**
 * Names one measurement: a function in jobs/, as "file.export", that a fresh process calls with `params`
 * and a `place` to store things, and that returns named numbers. It throws if its work was not done.
 *
 * `on` is a job that runs once beforehand, and whose place and result (as `fixture`) this one is given.
 * With `copy`, it gets a copy of that folder, to change. A `large` job runs once unless `--runs` is given.
 */
export function job(name, params = {}, { on, copy = false, large = false } = {}) {
  const key = [name, ...Object.values(params), ...(on ? ["on", on.key] : [])].join(" ");
  return { name, params, key, on, copy, large };
}
