/** The sizes past which input is refused. */
export const MAX = {
  /** Characters in a thread id, retry key or signal name. */
  name: 256,
  /** Characters in an objective. */
  objective: 100_000,
  /** UTF-8 bytes in a message, a tool's input or a tool's result. */
  bytes: 16 * 1024 * 1024,
  nesting: 200,
  tasks: 10_000,
  todos: 10_000,
  /** Distinct signal names kept for one goal. */
  signals: 100,
} as const;

const encoder = new TextEncoder();

export function exceedsBytes(text: string, limit: number = MAX.bytes): boolean {
  return text.length > limit || (text.length * 3 > limit && encoder.encode(text).length > limit);
}

/** Counts code points, so that an emoji is one character. */
export function exceedsChars(text: string, limit: number): boolean {
  return text.length > limit && (text.length > limit * 2 || [...text].length > limit);
}

/** At most `limit` characters: the head and the tail, with a mark for what is cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.max(0, (limit - 40) >> 1);
  const mark = ` [… ${text.length - 2 * half} characters cut …] `;
  // A slice keeps its whole parent string alive; `join` copies.
  return [text.slice(0, half), mark, text.slice(text.length - half)].join("").toWellFormed();
}

const PLAIN_LINE = /^[!-~]+(?: [!-~]+)*$/;

/** One line of at most `limit` characters, with no control characters. */
export function oneLine(text: string, limit = 200): string {
  if (text.length <= limit && PLAIN_LINE.test(text)) return text;
  const line = text
    .slice(0, limit * 4)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const whole = line.length <= limit && text.length <= limit * 4;
  return (whole ? line : `${line.slice(0, limit - 1)}…`).toWellFormed();
}

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;

/** Indents every line but the first, so that quoted text cannot pass for a heading of ours. */
export function hanging(text: string, indent = "  "): string {
  return LINE_BREAK.test(text) ? text.split(LINE_BREAK).join(`\n${indent}`) : text;
}

const chunk = new Uint8Array(16 * 1024);
const chunkWords = new Int32Array(chunk.buffer);

/** 32 bits for noticing repeats and damage, not for security. It takes the text's UTF-8 four bytes at a time. */
export function hash(text: string, seed = 0): number {
  let value = Math.imul(seed, 31) ^ text.length;
  for (let rest = text; rest; ) {
    const { read, written } = encoder.encodeInto(rest, chunk);
    for (let index = written; index % 4 > 0; index++) chunk[index] = 0;
    for (let index = 0; index * 4 < written; index++) {
      value = Math.imul(value ^ (chunkWords[index] as number), 0x9e3779b1 | 0);
      value ^= value >>> 15;
    }
    rest = rest.slice(read);
  }
  return value;
}

const TIMING = /\b(?:\d{1,9}(?:\.\d{1,9})? ?(?:[mµun]?s|seconds?)|duration_ms:? [\d.]{1,20}|\d\d:\d\d:\d\d)\b/g;

/** Like `hash`, but blind to durations and times of day, which differ between two runs of the same failing test. */
export function digest(text: string, seed?: number): number {
  return hash(text.replace(TIMING, ""), seed);
}
