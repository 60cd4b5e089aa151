import { diff } from "../replay/states.ts";
import { BLANK, changeLines, idText } from "./layout.ts";
import { bold, dim } from "./terminal.ts";
import { reporting, threadVerb, wholeNumber } from "./verb.ts";

export const diffVerb = reporting(
  threadVerb("diff", "print what changed between two events", [".goalpost fix-ci --from 12 --to 40"])
    .option("--from <seq>", "the earlier point (default: 0, the empty thread)", wholeNumber)
    .option("--to <seq>", "the later point (default: the last event)", wholeNumber),
  diff,
  ({ threadId, from, to, changes }) => [
    [bold(idText(threadId)), dim(` from #${from} to #${to}`)],
    BLANK,
    ...(changes.length > 0 ? changeLines(changes) : [["Nothing changed."]]),
  ],
);
