// The list of answers, and the one that is being corrected.
import { card, isOnlyNear } from "./answer.js";
import { reviewer } from "./api.js";
import { editor } from "./editor.js";
import { byId, make } from "./elements.js";
import { askFor, handled, say } from "./messages.js";
import { goTo, highlight, setView, showsOriginal } from "./record.js";
import { change, state } from "./session.js";

const SETTLING_MILLISECONDS = 250;
const list = byId("answers");
const items = new Map();
let editing, selecting, wasRunning;

export const current = () => list.querySelector(".answer.current");
export const isEdited = () => Boolean(editing?.isChanged);
const needsPerson = ({ id }) => Object.hasOwn(state.review.needs_review, id) && !(state.running && state.waiting.includes(id));
const changesOf = ({ id }) => state.review.audit.corrections.filter(({ question }) => question === id).length;
const answerPath = ({ id }) => `/answers/${encodeURIComponent(id)}`;
const questionPath = ({ id }) => `/questions/${encodeURIComponent(id)}`;

export function clearAnswers() {
  editing = undefined;
  wasRunning = true;
  items.clear();
  list.replaceChildren();
}

export function showAnswers() {
  const { answers } = state.review;
  for (const [id, item] of items) if (!answers.some((answer) => answer.id === id)) drop(id, item);
  answers.forEach(showAnswer);
  // The order holds still while a person works through the list.
  if (wasRunning && !editing && !current()) sort();
  wasRunning = state.running;
  highlight("found", answers.filter((answer) => !isOnlyNear(answer)).flatMap((answer) => answer.evidence));
}

function drop(id, item) {
  if (item.contains(editing ?? null)) {
    say(`Someone has changed or removed the question that you were answering. You had entered: ${editing.entered()}`);
    editing = undefined;
  }
  if (item.contains(document.activeElement)) byId("another").focus();
  items.delete(id);
  item.remove();
}

function showAnswer(answer) {
  if (!items.has(answer.id)) {
    const item = list.appendChild(make("li", { className: "answer", tabIndex: -1 }, make("div")));
    item.addEventListener("focusin", () => makeCurrent(item));
    items.set(answer.id, item);
  }
  const [item, seen] = [items.get(answer.id), changesOf(answer)];
  const look = JSON.stringify([answer, seen, needsPerson(answer), state.causes[answer.id], state.blocking.includes(answer.id)]);
  if (item.look === look) return;
  const hadFocus = item.firstChild.contains(document.activeElement);
  const last = state.review.audit.corrections.findLast(({ question }) => question === answer.id);
  const loss = answer.strategy === "person" ? ` The answer by ${last.by ?? "a person"} will then be only in the audit.` : "";
  const mayUndo = () => last.by === reviewer() || confirm(`Undo the answer by ${last.by ?? "another person"}?`);
  const reword = (question) => change("PUT", questionPath(answer), { question });
  const can = {
    accept: handled(() => change("PUT", answerPath(answer), { values: answer.values }, { seen })),
    correct: () => edit(item),
    undo: handled(() => mayUndo() && change("DELETE", answerPath(answer), undefined, { seen })),
    reword: async () => {
      await askFor(`The question, which is then asked afresh.${loss}`, { value: answer.question, maxLength: 2000 }, reword);
      if (!item.isConnected) list.lastElementChild?.focus();
    },
    remove: handled(() => confirm(`Remove this question?${loss}`) && change("DELETE", questionPath(answer))),
  };
  Object.assign(item, { look, answer }).firstChild.replaceWith(card(answer, state, can));
  if (hadFocus) item.focus({ preventScroll: true });
  if (item === current() && !editing) highlight("current", answer.evidence);
}

function sort() {
  const rank = (answer) => (!needsPerson(answer) ? 2 : state.blocking.includes(answer.id) ? 0 : 1);
  list.append(...state.review.answers.toSorted((a, b) => rank(a) - rank(b)).map(({ id }) => items.get(id)));
}

function makeCurrent(item) {
  if (item === current()) return;
  current()?.classList.remove("current");
  item.classList.add("current");
  goTo(item.answer.evidence);
}

export function focusOn(id) {
  items.get(id)?.focus();
  return items.has(id);
}

export function step(by) {
  const all = [...list.children];
  all[current() ? all.indexOf(current()) + by : 0]?.focus();
}

// Goes to the next that needs a person, and gives whether there was one. One that was passed over is not come back to.
export function toNextOpen() {
  if (current()) current().isPassed = true;
  const open = [...list.children].filter((item) => !item.isPassed && needsPerson(item.answer));
  const next = open.find((item) => state.blocking.includes(item.answer.id)) ?? open[0];
  if (next) next.focus();
  else for (const item of list.children) item.isPassed = false;
  return Boolean(next);
}

function close() {
  if (!editing) return;
  const [item, { wasOriginal }] = [editing.parentElement, editing];
  editing.remove();
  editing = undefined;
  item.focus();
  highlight("current", item.answer.evidence);
  if (wasOriginal) setView(true);
}

// Gives whether it is closed.
export function closeEditor() {
  if (isEdited() && !confirm("Your change to this answer is not saved. Discard it?")) return false;
  close();
  return true;
}

function edit(item) {
  if (!closeEditor()) return;
  const { answer } = item;
  let seen = changesOf(answer);
  const save = async (verdict) => {
    await change("PUT", answerPath(answer), verdict, { seen }).catch((error) => {
      if (error.status !== 409) throw error;
      seen = changesOf(answer);
      throw new Error(`${error.message} Theirs is shown now; save again to replace it.`);
    });
    close();
  };
  item.focus();
  editing = Object.assign(editor(answer, state.choices[answer.id], save, close), { wasOriginal: showsOriginal() });
  item.append(editing);
  // Only text can be selected, and what was selected earlier belongs to another answer.
  if (showsOriginal()) setView(false);
  getSelection().empty();
  (editing.querySelector(":checked") ?? editing.querySelector("input")).focus();
  item.scrollIntoView({ block: "nearest" });
}

// A finger or the keyboard gives no sign that its selection is finished.
document.addEventListener("selectionchange", () => {
  clearTimeout(selecting);
  selecting = setTimeout(() => editing?.addSelected(), SETTLING_MILLISECONDS);
});
byId("record").addEventListener("pointerup", () => (clearTimeout(selecting), editing?.addSelected()));
