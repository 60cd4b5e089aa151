import { once } from "node:events";
import { styleText } from "node:util";
import { printable, printableJson } from "../replay/printable.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
export type Span = string | { text: string; style: Style | undefined };
/** Text reaches the terminal only as lines of spans, which `print` makes harmless before it colours them. */
export type Line = readonly Span[];

export const styled = (style: Style | undefined, text: string): Span => ({ text, style });
export const dim = (text: string): Span => styled("dim", text);
export const bold = (text: string): Span => styled("bold", text);
export const textOf = (span: Span): string => (typeof span === "string" ? span : span.text);

const { stdout, stderr } = process;
const coloured = stdout.isTTY && stdout.hasColors();

/** The terminal's width. Undefined when the output goes elsewhere. */
export const columns = (): number | undefined => (stdout.isTTY && stdout.columns) || undefined;

function render(span: Span): string {
  const text = printable(textOf(span)).replaceAll("\n", "\\n");
  return coloured && typeof span !== "string" && span.style ? styleText(span.style, text) : text;
}

export function print(lines: readonly Line[]): Promise<void> {
  return write(lines.map((line) => `${line.map(render).join("").trimEnd()}\n`).join(""));
}

export const printJson = (value: unknown): Promise<void> => write(`${printableJson(value, 2)}\n`);

/** Writes text that is printable already, no faster than it is read. */
export async function write(text: string): Promise<void> {
  if (!text) return;
  if (stdout.isTTY) clearProgress();
  if (!stdout.write(text)) await once(stdout, "drain");
}

/** Writes to stderr, without the password of any connection string on the command line. */
export function warn(text: string): void {
  clearProgress();
  const secrets = process.argv.flatMap(
    (argument) => argument.match(/(?<=:\/\/[^:]*:).+(?=@)|(?<=password\s*=\s*)[^&\s]+/gis) ?? [],
  );
  const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const hide = (shown: string, secret: string): string =>
    shown.replaceAll(`:${secret}@`, ":***@").replaceAll(`=${secret}`, "=***");
  stderr.write(printable(forms.reduce(hide, text)));
}

let progressAt = performance.now() + (stderr.isTTY ? 500 : 5000);
let progressShown = false;

/** Shows how far long work has come: in place on a terminal, and elsewhere as a line every five seconds. */
export function progress(text: () => string): void {
  if (performance.now() < progressAt) return;
  progressAt = performance.now() + (stderr.isTTY ? 100 : 5000);
  clearProgress();
  progressShown = stderr.isTTY;
  stderr.write(stderr.isTTY ? text() : `${text()}\n`);
}

export function clearProgress(): void {
  if (!progressShown) return;
  progressShown = false;
  stderr.cursorTo(0);
  stderr.clearLine(1);
}
