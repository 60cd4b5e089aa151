import { styleText } from "node:util";
import type { MarkdownTheme, SelectListTheme } from "@earendil-works/pi-tui";

export type Style = (text: string) => string;

const style =
  (format: Parameters<typeof styleText>[0]): Style =>
  (text) =>
    styleText(format, text);

export const plain: Style = (text) => text;
export const bold = style("bold");
export const faint = style("gray");
export const struck = style("strikethrough");
export const accent = style("cyan");
export const planning = style("magenta");
export const good = style("green");
export const warning = style("yellow");
export const bad = style("red");

export const listTheme: SelectListTheme = {
  selectedPrefix: accent,
  selectedText: (text) => bold(accent(text)),
  description: faint,
  scrollInfo: faint,
  noMatch: () => faint("  Nothing matches."),
};

export const markdownTheme: MarkdownTheme = {
  heading: accent,
  link: accent,
  linkUrl: faint,
  code: accent,
  codeBlock: plain,
  codeBlockBorder: faint,
  quote: plain,
  quoteBorder: faint,
  hr: faint,
  listBullet: faint,
  bold,
  italic: style("italic"),
  strikethrough: struck,
  underline: style("underline"),
};
