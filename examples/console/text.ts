import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

// All that a model, a tool or a file wrote passes through here before it is styled.

const codeOf = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Characters that would command the terminal or reorder a line are spelled out. */
export function spelled(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll("\t", "  ")
    .replace(/(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, codeOf);
}

/** Prose for the screen. Measuring a line takes time quadratic in its length, so very long words and lines are cut. */
export function inert(text: string): string {
  return spelled(text)
    .replace(/\S{300,}/g, (word) => word.replace(/.{300}(?=.)/gu, "$&\n"))
    .replace(/^.{1500,}/gm, (line) => line.replace(/(.{1500}\S*) /gy, "$1\n"));
}

/** Text to be approved. Whatever cannot be seen, or passes for a space, is spelled out too. */
export function exact(text: string): string {
  return text.replace(/(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, codeOf);
}

/** The start of `text`, on one line. */
export function brief(text: string): string {
  return spelled(text.slice(0, 500).replace(/\s+/g, " ").trim());
}

export function clip(line: string, width: number): string {
  return visibleWidth(line) > width ? truncateToWidth(line, width, "…") : line;
}

/** `lines` behind `mark`, which only the first one shows. */
export function hang(mark: string, lines: string[]): string[] {
  const indent = " ".repeat(visibleWidth(mark));
  return lines.map((line, index) => (index === 0 ? mark : indent) + line);
}

export function wrap(mark: string, text: string, width: number): string[] {
  return hang(mark, wrapTextWithAnsi(text, Math.max(2, width - visibleWidth(mark))));
}

const graphemes = new Intl.Segmenter();

/** Breaks a line at `width`. Unlike `wrap`, it drops no space. */
export function rows(line: string, width: number): string[] {
  const done: string[] = [];
  let [row, used] = ["", 0];
  // In short pieces, as for `inert`.
  for (const piece of line.match(/.{1,200}/gsu) ?? []) {
    for (const { segment } of graphemes.segment(piece)) {
      const size = visibleWidth(segment);
      if (used + size > width) {
        done.push(row);
        [row, used] = ["", 0];
      }
      row += segment;
      used += size;
    }
  }
  return [...done, row];
}
