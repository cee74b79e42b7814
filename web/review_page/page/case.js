// An open record: its buttons and keys.
import { clearAnswers, closeEditor, current, focusOn, isEdited, showAnswers, step, toNextOpen } from "./answers.js";
import { call, download } from "./api.js";
import { byId, isShortcut, make } from "./elements.js";
import { showHeader } from "./header.js";
import { askFor, handled, say } from "./messages.js";
import { nextRecord } from "./queue.js";
import { setView, showRecord, showsOriginal } from "./record.js";
import { begin, change, end, path, state } from "./session.js";

let turn = 0;

export const hasUnsaved = () => isEdited() || Boolean(byId("another").value.trim());
export const mayLeave = () => !hasUnsaved() || confirm("What you have entered on this record is not saved. Discard it?");

export function leaveCase() {
  turn += 1;
  end();
  clearAnswers();
  byId("more").reset();
  byId("case").hidden = true;
}

// An empty `question` stands for the first that needs a person.
export async function openCase(id, question) {
  const own = turn;
  // The answers can be seen even if a run's files have gone.
  const [first, places] = await Promise.all([call("GET", `records/${id}`), call("GET", `records/${id}/sheets`).catch((error) => error)]);
  if (own !== turn) return;
  byId("case").hidden = false;
  showRecord(id, places instanceof Error ? [] : places);
  if (places instanceof Error) byId("record").append(make("p", { className: "error" }, places.message));
  begin(first, () => (showHeader(state), showAnswers()));
  byId("name").focus();
  if (question !== undefined && !focusOn(question)) toNextOpen();
}

const press = (name) => () => current()?.querySelector(`.${name}`)?.click();
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  a: press("accept"),
  c: press("correct"),
  u: press("undo"),
  t: () => setView(!showsOriginal()),
};

addEventListener("keydown", (event) => {
  if (!state || event.target.closest("dialog")) return;
  if (event.key === "Escape") return closeEditor();
  const act = isShortcut(event) && KEYS[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  act();
});
byId("next").onclick = handled(() => state && closeEditor() && !toNextOpen() && nextRecord(state.id));
byId("rename").onclick = () => askFor("The record’s name", { value: state.review.record, maxLength: 1000 }, (name) => change("PATCH", "", { name }));
byId("continue").onclick = handled(() => change("POST", "/run"));
byId("more").onsubmit = handled(async () => {
  await change("POST", "/questions", { question: byId("another").value });
  byId("more").reset();
});
byId("delete").onclick = handled(async () => {
  if (!confirm("Delete this record, its pages and its corrections?")) return;
  await call("DELETE", path());
  leaveCase();
  location.hash = "";
});
for (const tool of document.querySelectorAll("[data-format]")) {
  tool.onclick = handled(async () => {
    const name = await download(path(`/report?format=${tool.dataset.format}`));
    if (name.startsWith("unfinished")) say("That export was made before all questions were answered, and says so.", "news");
    else if (isEdited()) say("That export lacks the change that you have not saved.", "news");
  });
}
