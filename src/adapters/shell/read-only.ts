import { type Command, parse, type Redirection, type SyntaxNode } from "unbash";
import { type Argument, readArgument } from "./argument.ts";
import { PROGRAMS } from "./programs.ts";

const MAX_LENGTH = 10_000;

/** Where shells and terminals differ: control characters, a line continued within a word, and a final backslash. */
const AMBIGUOUS = /[^\P{Cc}\n\t]|[^ \t]\\\n|\\\n?$/u;

/** For a shell tool's `readOnly`. True only for a bash or sh command that it fully understands. Never throws. */
export function isReadOnlyCommand(command: string): boolean {
  if (typeof command !== "string" || command.length > MAX_LENGTH || AMBIGUOUS.test(command)) return false;
  try {
    const script = parse(command);
    return !script.errors?.length && script.shebang === undefined && allRead(script.commands);
  } catch {
    return false;
  }
}

function allRead(nodes: readonly SyntaxNode[]): boolean {
  return nodes.length > 0 && nodes.every(reads);
}

function reads(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Statement":
      return !node.background && reads(node.command);
    case "AndOr":
      return allRead(node.commands);
    case "Pipeline":
      return node.prefixes.length === 0 && allRead(node.commands);
    case "Subshell":
      // `((` may begin arithmetic.
      return node.body.commands[0]?.command.type !== "Subshell" && allRead(node.body.commands);
    case "BraceGroup":
      return allRead(node.body.commands);
    case "Redirected":
      return node.redirects.every(isHarmless) && reads(node.command);
    case "Command":
      return commandReads(node);
    default:
      return false;
  }
}

function commandReads(command: Command): boolean {
  const accepts = command.name && PROGRAMS.get(command.name.text);
  if (!accepts || command.prefix.length > 0 || !command.redirects.every(isHarmless)) return false;
  // To sh, `&>` is `&` and then `>`: the words after it would be another command.
  const split = command.redirects.find((redirect) => redirect.operator.startsWith("&"));
  const args: Argument[] = [];
  for (const word of command.args) {
    const argument = word.type === "Word" && readArgument(word);
    if (!argument || (split && word.pos > split.pos)) return false;
    args.push(argument);
  }
  return accepts(args);
}

/** Reading a file, discarding output, or joining stdout and stderr. */
function isHarmless(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || !redirect.target) return false;
  const { descriptor, operator } = redirect;
  const target = readArgument(redirect.target);
  if (!target?.exact) return false;
  if (descriptor) {
    const standard = descriptor.type === "FileDescriptor" && (descriptor.value === 1 || descriptor.value === 2);
    if (!standard || descriptor.end - descriptor.pos > 1 || !operator.startsWith(">")) return false;
  }
  switch (operator) {
    case "<":
      // Bash opens a connection for /dev/tcp/… and /dev/udp/….
      return target.text === "/dev/null" || !target.text.startsWith("/dev/");
    case ">":
    case ">>":
    case "&>":
      return target.text === "/dev/null";
    case ">&":
      return redirect.target.text === "1" || redirect.target.text === "2";
    default:
      return false;
  }
}
