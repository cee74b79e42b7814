// What is said of the record as a whole: its name, its decision, what is left, and its audit.
import { byId, make, when, words } from "./elements.js";

// Left alone if it is the same, so that nothing is announced twice and no selection is lost.
function fill(id, lines, draw) {
  if (byId(id).drawn !== (byId(id).drawn = JSON.stringify(lines))) byId(id).replaceChildren(...lines.map(draw));
}

export function showHeader({ review, waiting, running, blocking, trail }) {
  const total = review.answers.length;
  const open = review.answers.filter(({ id }) => Object.hasOwn(review.needs_review, id)).length;
  const decision = running ? "" : review.decision ?? "";
  const due = blocking.filter((id) => Object.hasOwn(review.needs_review, id)).length;
  const blocked = decision !== "needs_review" ? "" : due ? ` The decision waits for ${due}.` : " The record lacks what the decision needs.";
  const count = running ? `Answered ${total - waiting.length} of ${total}.` : `To check: ${open} of ${total}.${blocked}`;
  document.title = `${review.record} · Quoth`;
  byId("kind").textContent = review.checklist;
  fill("name", [review.record], String);
  Object.assign(byId("decision"), { hidden: !decision, className: `decision ${decision}` });
  fill("decision", ["Decision: ", words(decision)], (part, place) => (place ? make("strong", {}, part) : part));
  Object.assign(byId("progress"), { hidden: !running, max: total, value: total - waiting.length });
  fill("count", [count], String);
  byId("continue").hidden = running || !review.answers.some((answer) => answer.status === "failed");
  fill("unread", review.warnings, (part) => make("p", { className: "warning" }, `Not read: ${part}`));
  const opened = `${when(review.audit.time)}: added, and read by ${review.audit.model || "no model yet"}`;
  fill("audit", [opened, ...trail.map(([time, text]) => `${when(time)}: ${text}`)], (line) => make("li", {}, line));
}
