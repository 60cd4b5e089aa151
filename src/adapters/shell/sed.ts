import { only } from "./options.ts";

/** Brackets may not hold the delimiter, since builds disagree on whether it ends the pattern there. */
function pattern(delimiter: string): string {
  const brackets = String.raw`\[(?!\^?\])(?:[^${delimiter}[\]\n]|\[:[a-z]+:\])+\]`;
  return String.raw`(?:[^${delimiter}\\[\n]|\\.|${brackets})*`;
}

function substitution(delimiter: string): string {
  const replacement = String.raw`(?:[^${delimiter}\\\n]|\\.)*`;
  return `${["s", pattern(delimiter), replacement].map((part) => `${part}[${delimiter}]`).join("")}[gIip\\d]*`;
}

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${pattern("/")}/I?)`;
const RANGE = String.raw`${ADDRESS}(?:, *(?:${ADDRESS}|\+\d+))? *(?:! *)?`;
/** Those that print, skip or edit the stream: never `w`, `e` or their flags on `s`. */
const COMMAND = `(?:[=DGHNPdghlnpqx]|${[..."/|#,@"].map(substitution).join("|")})`;
const STEP = new RegExp(String.raw`[ \n;}]+|(?:${RANGE})?(?:\{|${COMMAND} *(?=[\n;}]|$))`, "gy");

export const sed = only("-Enrsuz -e= --expression= --null-data --quiet --regexp-extended --separate --silent", {
  optionsFirst: true,
  where({ options, operands }) {
    const given = options.flatMap((option) => option.value ?? []);
    const scripts = given.length > 0 ? given : operands.slice(0, 1);
    return scripts.length > 0 && scripts.every(({ text, exact }) => exact && text.replace(STEP, "") === "");
  },
});
