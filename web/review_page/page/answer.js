// What one answer's card holds.
import { button, make, outcome } from "./elements.js";
import { goTo } from "./record.js";

const SHOWN = 3;
// Code’s working is one line. A chat model’s reasoning is longer.
const WORKING = /^.{1,300}$/;

// Whether its passages are shown only because they were the nearest.
export const isOnlyNear = (answer) =>
  answer.strategy !== "person" && (!answer.values.length || answer.flags.includes("silence"));

function origin(answer, state) {
  if (answer.strategy === "rule") return state.causes[answer.id];
  if (answer.strategy === "person") return answer.route_reason;
  const notes = [
    answer.status !== "failed" && answer.strategy,
    answer.confidence !== null && `confidence ${answer.confidence.toFixed(2)}`,
    answer.coverage > 0 && answer.coverage < 1 && `${(answer.coverage * 100).toFixed(1)}% of the text read`,
  ];
  return notes.filter(Boolean).join(" · ");
}

// A file is named only among several, and without its folder if that tells it from the others.
function evidence(piece, files) {
  const nameOf = ({ source }) => source.split(/[/\\]/).at(-1);
  const name = files.filter((file) => nameOf(file) === nameOf(piece)).length > 1 ? piece.source : nameOf(piece);
  const place = [files.length > 1 && name, piece.page && `page ${piece.page}`].filter(Boolean).join(", ");
  const label = [make("q", { dir: "auto" }, piece.text), make("span", { className: "small" }, ` ${place}`)];
  return button(label, () => goTo([piece]), "evidence");
}

// `can` holds the handlers of the buttons.
export function card(answer, state, can) {
  const isWaiting = state.running && state.waiting.includes(answer.id);
  const isDoubtful = !isWaiting && Object.hasOwn(state.review.needs_review, answer.id);
  const isSettled = answer.strategy === "person";
  const blocks = state.review.decision && state.blocking.includes(answer.id) && " The decision waits for this.";
  const pieces = answer.evidence.map((piece) => evidence(piece, state.review.audit.files));
  const isNear = pieces.length > 0 && isOnlyNear(answer) && !answer.flags.includes("conflict");
  const warnings = answer.warnings.filter((warning) => !state.review.warnings.includes(warning) && !warning.startsWith("The text is too long"));
  const tools = [
    !isSettled && answer.status !== "failed" && button(answer.values.length ? "Accept" : "Accept: not stated", can.accept, "accept"),
    button("Change", can.correct, "correct"),
    isSettled && button("Undo", can.undo, "undo"),
  ];
  const own = state.added.includes(answer.id) && [button("Edit question", can.reword), button("Remove question", can.remove)];
  const reasoning = answer.reasoning && make("p", { className: "text" }, answer.reasoning);
  return make(
    "div",
    { className: `card${isDoubtful ? " doubtful" : ""}${isSettled ? " settled" : ""}` },
    make(
      "div",
      { className: "question" },
      make("span", { dir: "auto" }, answer.question),
      make("strong", { className: "value", dir: "auto" }, isWaiting ? "…" : outcome(answer)),
    ),
    isDoubtful && make("p", { className: "doubt" }, `Needs review: ${state.causes[answer.id]}.`, blocks),
    !isDoubtful && blocks && isSettled && make("p", { className: "doubt" }, "There can be no decision without this."),
    answer.error && !state.waiting.includes(answer.id) && make("p", { className: "error" }, answer.error),
    isNear && make("p", { className: "small" }, answer.values.length ? "This rests on the record’s silence. " : "", "The nearest passages:"),
    pieces.slice(0, SHOWN),
    pieces.length > SHOWN && make("details", {}, make("summary", {}, "More evidence"), pieces.slice(SHOWN)),
    warnings.map((warning) => make("p", { className: "warning" }, warning)),
    reasoning && (WORKING.test(answer.reasoning)
      ? make("p", { className: "working" }, `Working: ${answer.reasoning}`)
      : make("details", {}, make("summary", {}, "Reasoning"), reasoning)),
    make("p", { className: "tools" }, answer.strategy !== "rule" && !isWaiting && tools, own, make("span", { className: "small" }, origin(answer, state))),
  );
}
