export const count = (value) => value.toLocaleString("en-US");
export const rounded = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
export const times = (ratio) => `${rounded(ratio)}×`;
export const megabytes = (bytes) => `${rounded(bytes / 1e6)} MB`;

export function duration(ms) {
  if (ms < 1) return `${rounded(ms * 1000)} µs`;
  return ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`;
}

/** A goal's cell, which says so when the measured figure falls short of it. */
export const goal = (text, met) => (met ? text : `${text}, **missed**`);
