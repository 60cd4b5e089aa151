import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";

/** Characters shown. Compilers put what matters first, and test runners last. */
const HEAD = 1500;
const TAIL = 2500;
/** Characters held at each end, with room for escape codes. */
const HELD = 16_000;

/** Drains a stream in bounded memory. The function returned gives its head and tail as plain text. */
export function excerpt(stream: Readable): () => string {
  let head = "";
  let tail = "";
  let length = 0;
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const room = HELD - head.length;
    head += chunk.slice(0, room);
    tail = (tail + chunk.slice(room)).slice(-HELD);
    length += chunk.length;
  });
  return () => {
    if (length > 2 * HELD) return ends(plain(head), plain(tail));
    const whole = plain(head + tail);
    return whole.length > HEAD + TAIL ? ends(whole, whole) : whole;
  };
}

function ends(head: string, tail: string): string {
  return `${head.slice(0, HEAD)}\n[… output cut …]\n${tail.slice(-TAIL)}`.toWellFormed();
}

function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .replace(/^\n+/, "")
    .trimEnd();
}
