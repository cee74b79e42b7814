// The form in which an answer is corrected. What is selected in the record while it is open joins the evidence.
import { isOnlyNear } from "./answer.js";
import { button, make, valueOf } from "./elements.js";
import { handled } from "./messages.js";
import { highlight, selected } from "./record.js";

const overlap = (a, b) => a.document === b.document && a.start < b.start + b.text.length && b.start < a.start + a.text.length;

export function editor(answer, choices, save, cancel) {
  const isSpans = answer.type === "spans";
  const earlier = isOnlyNear(answer) ? [] : answer.evidence.filter((piece) => !isSpans || piece.origin === "quoted");
  const list = make("ul", { className: "marks" });
  const typed = make("input", { ariaLabel: "Words of the record", placeholder: "Or type words of the record" });
  const value = () => new FormData(form).get("value")?.trim();
  let marks = earlier;

  // A model's evidence was for its own answer.
  function standing() {
    const isOther = !isSpans && answer.strategy !== "person" && value() !== answer.values[0];
    return marks.filter((mark) => !isOther || !earlier.includes(mark));
  }

  function show(next) {
    form.isChanged ||= marks !== next;
    marks = next;
    const remove = (mark) => () => (show(marks.filter((other) => other !== mark)), typed.focus());
    const row = (mark) => make("li", { className: "row" }, make("q", { dir: "auto" }, mark.text.trim()), button("Remove", remove(mark)));
    list.replaceChildren(...standing().map(row));
    highlight("current", standing().filter((mark) => "start" in mark));
  }

  function addTyped() {
    if (typed.value.trim()) show([...marks, { text: typed.value }]);
    typed.value = "";
  }

  // A selection replaces the spans, and the earlier selections, that it overlaps.
  function addSelected() {
    const pieces = form.inert ? [] : selected();
    const stays = (mark) => (!isSpans && earlier.includes(mark)) || !pieces.some((piece) => overlap(mark, piece));
    if (pieces.length) show([...marks.filter(stays), ...pieces]);
  }

  function option(own, label) {
    const checked = answer.status === "answered" ? answer.values[0] === own : answer.reason === "absent" && !own;
    return make("label", { className: "tickable" }, make("input", { type: "radio", name: "value", required: true, value: own, checked }), label);
  }

  const hint = isSpans ? "Select each answer in the record. Remove them all if it does not say." : "Select the evidence in the record.";
  const options = () => [...choices.map((choice) => option(choice, valueOf(choice))), option("", "the record does not say")];
  const form = make(
    "form",
    { className: "editor" },
    choices.length > 0 && make("fieldset", {}, make("legend", { className: "small" }, "The right answer"), options()),
    !isSpans && !choices.length &&
      make("label", {}, "The right answer; empty if the record does not say", make("input", { name: "value", value: answer.values[0] ?? "" })),
    make("p", { className: "small" }, hint),
    list,
    make("p", { className: "row" }, typed, button("Add", addTyped)),
    make("p", { className: "tools" }, make("button", { className: "main" }, "Save"), button("Cancel", cancel)),
  );
  form.oninput = () => show([...marks]);
  form.onsubmit = handled(async () => {
    addTyped();
    const evidence = standing().map(({ document, start, text }) => ({ document, start, text }));
    const [verdict, focused] = [{ values: value() ? [value()] : [], evidence, replaces_evidence: true }, document.activeElement];
    // What was entered while it is being saved would be lost.
    form.inert = true;
    await save(verdict).finally(() => ((form.inert = false), form.isConnected && focused.focus()));
  });
  show(marks);
  const entered = () => [value(), ...standing().map(({ text }) => `“${text}”`), typed.value].filter(Boolean).join(", ");
  return Object.assign(form, { addSelected, entered });
}
