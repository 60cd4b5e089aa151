import type { Word, WordPart } from "unbash";

/** What is known of a word once the shell has expanded it. */
export interface Argument {
  text: string;
  /** False for a glob or braces, which become any number of arguments that each start with `text`. */
  exact: boolean;
}

const BEFORE_PATTERN = /^(?:\\.|[^\\*?[{])*/s;
const UNQUOTED_BRACE = /^(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\\'"{])*\{/s;
/** Braces expand first, and can assemble a substitution: `{$,}x` gives `$x`, and `{Z..a}` includes a backtick. */
const UNSAFE_WITH_BRACES = /[$`]|\{[-+]?\w+\.\./;

/** Undefined for a word with any expansion besides globs, lists in braces and `~`. */
export function readArgument(word: Word): Argument | undefined {
  const parts = word.parts ?? [{ ...word, type: "Literal", text: word.text }];
  if (!parts.every(isInert)) return undefined;
  if (UNSAFE_WITH_BRACES.test(word.text) && UNQUOTED_BRACE.test(word.text)) return undefined;

  let known = "";
  for (const part of parts) {
    if (part.type === "SingleQuoted") {
      known += part.value;
    } else if (part.type === "DoubleQuoted") {
      known += part.parts.map((child) => (child.type === "Literal" ? child.value : "")).join("");
    } else {
      // Goes by the characters, since bash expands some that the parser calls literal, such as `x{},y}`.
      const fixed = BEFORE_PATTERN.exec(part.text)?.[0] ?? "";
      known += fixed.replace(/\\\n|\\(.)/gs, "$1");
      if (fixed !== part.text) return { text: known, exact: false };
    }
  }
  return { text: known, exact: true };
}

function isInert(part: WordPart): boolean {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return true;
    case "DoubleQuoted":
    case "Glob":
    case "BraceExpansion":
      return part.parts?.every(isInert) ?? true;
    default:
      return false;
  }
}

/** True also of a pattern such as `*.ts`, since a file may be named `--output=x.ts`. */
export function mayBeOption({ text, exact }: Argument): boolean {
  return exact ? text.startsWith("-") && text !== "-" : text.startsWith("-") || text === "";
}

export function is(argument: Argument | undefined, text: string): boolean {
  return argument?.exact === true && argument.text === text;
}
