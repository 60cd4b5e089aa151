import { cached, wholeCommand } from "./blocks.ts";
import type { Menu } from "./picker.ts";
import type { Session } from "./session.ts";
import type { Request } from "./shell-tool.ts";

/** A menu that opens by itself. It is the same prompt for as long as `id` is the same. */
export type Prompt = Menu & { id: string };

/** What the agent is waiting for. Questions and approvals come from the state, so they outlive a restart. */
export function promptFor(session: Session, request: Request | undefined): Prompt | undefined {
  if (request) return commandPrompt(request);
  const { plan, questions } = session.state;
  const [question] = questions;
  if (question?.options.length) {
    return {
      id: question.id,
      title: question.text,
      typing: "or type an answer",
      choices: question.options.map((text) => ({
        label: text,
        choose: () => session.dispatch({ type: "answer", questionId: question.id, text }),
      })),
    };
  }
  if (question || plan?.status !== "awaiting_approval") return undefined;
  const decide = (decision: "approved" | "rejected") => () =>
    session.dispatch({ type: "plan.decide", proposalId: plan.id, version: plan.version, decision });
  return {
    id: `${plan.id} ${plan.version}`,
    title: plan.version > 1 ? `Start version ${plan.version} of the plan?` : "Start this plan?",
    typing: "or type a change",
    choices: [
      { label: "Approve and start", choose: decide("approved") },
      { label: "Reject", choose: decide("rejected") },
    ],
  };
}

function commandPrompt({ id, command, answer }: Request): Prompt {
  const count = command.split("\n").length;
  return {
    id,
    title: `Run the ${count > 1 ? `${count}-line ` : ""}command above (${command.length} characters)?`,
    body: cached(wholeCommand(command)),
    typing: "or type yes, or why not",
    typed: (text) => answer(/^y(es)?$/i.test(text) || text),
    // "No" comes first, so that an Enter meant for something else runs nothing.
    choices: [
      { label: "No", choose: () => answer("No.") },
      { label: "Yes, run it", choose: () => answer(true) },
    ],
  };
}
