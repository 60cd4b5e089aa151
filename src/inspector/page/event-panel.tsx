import type { LoggedEvent } from "../../events/schemas.ts";
import type { Change } from "../../replay/changes.ts";
import { printable } from "../../replay/printable.ts";
import { groupOf } from "./filter.ts";
import { Fields, useMore, Value } from "./value.tsx";

interface Props {
  event: LoggedEvent;
  changes: readonly Change[];
  search(query: string): void;
}

export function EventPanel({ event, changes, search }: Props) {
  const { type, seq, at, ...fields } = event;
  const [limit, more] = useMore(changes.length, 20);
  return (
    <section class="panel event" aria-label="Event">
      <header>
        <h2 class={`type ${groupOf(event)}`}>{type}</h2>
        <span class="note">#{seq}</span>
        <time class="note">{new Date(at).toJSON()?.replace("T", " ").replace("Z", " UTC")}</time>
      </header>
      <div class="body">
        <Fields fields={fields} search={search} />
      </div>
      <h3>What it changed</h3>
      <div class="body changes">
        {changes.length === 0 && <p class="note">The thread's state is as it was.</p>}
        {changes.slice(0, limit).map(({ path, before, after }) => (
          <div key={path} class="change">
            <code>{printable(path)}</code>
            {before !== undefined && (
              <del>
                <Value value={before} />
              </del>
            )}
            {after !== undefined && (
              <ins>
                <Value value={after} />
              </ins>
            )}
          </div>
        ))}
        {more}
      </div>
    </section>
  );
}
