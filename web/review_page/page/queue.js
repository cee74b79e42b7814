// The stored records: where each one stands, or as a table of their answers.
import { call, download } from "./api.js";
import { byId, make, outcome, when, words } from "./elements.js";
import { handled, inBackground, say } from "./messages.js";

const AT_A_TIME = 50;
const POLL_MILLISECONDS = 2000;
const STATES = { to_check: "to be checked", running: "running", waiting: "waiting", done: "done" };
// Those that "next" has left since it last came to the end.
const visited = new Set();
let offset = 0, turn = 0, timer, shown, hasChosenView;

function query(more) {
  const chosen = [...new FormData(byId("picking"))].filter(([, value]) => value);
  return new URLSearchParams({ ...Object.fromEntries(chosen), ...more });
}

const linkTo = (record, question, ...label) =>
  make("a", { href: `#${record.id}${question ? `/${encodeURIComponent(question)}` : ""}`, dir: "auto" }, ...label);

function columnsOf(records) {
  const decided = records.some((record) => record.decision);
  const first = [
    ["Record", (record) => linkTo(record, "", record.name)],
    ["State", ({ state }) => make("span", { className: `state ${state}` }, STATES[state])],
    ...(decided ? [["Decision", (record) => words(record.decision ?? "")]] : []),
  ];
  if (byId("as-table").checked) {
    const questions = new Set(records.flatMap((record) => record.answers.map(({ question }) => question)));
    return [...first, ...[...questions].map((question) => [question, (record) => cellOf(record, question)])];
  }
  return [...first, ["Blocked by", blockers], ["Checklist", (record) => record.checklist], ["Added", (record) => when(record.time)]];
}

function blockers(record) {
  if (!["to_check", "done"].includes(record.state)) return "";
  const isSilent = (id) => record.answers.some((one) => one.id === id && one.is_settled && !one.values.length);
  const links = Object.entries(record.blocking).map(([id, question]) => make("li", {}, linkTo(record, id, question), isSilent(id) && " (not in the record)"));
  return links.length ? make("ul", {}, links) : record.to_check > 0 && `Nothing; ${record.to_check} to check`;
}

function cellOf(record, question) {
  const answer = record.answers.find((one) => one.question === question);
  const note = answer?.needs_review ? make("strong", { className: "doubt" }, " (check)") : answer?.is_settled && " ✓";
  return answer && linkTo(record, answer.id, outcome(answer), note);
}

// A choice that is made stays on offer, though no record has it any more.
function offer(id, options) {
  const select = byId(id), chosen = select.value;
  const all = chosen && !options.some(([value]) => value === chosen) ? [...options, [chosen, chosen]] : options;
  if (select.offered === (select.offered = JSON.stringify(all))) return;
  select.replaceChildren(new Option("Any", ""), ...all.map(([value, label]) => new Option(label, value)));
  select.value = chosen;
}

function show(records, totals) {
  byId("stored").hidden = !totals.checklists.length;
  if (!hasChosenView && records.length) {
    byId("as-table").checked = records.every(({ decision, checklist }) => !decision && checklist === records[0].checklist && checklist !== "Questions");
  }
  offer("by-checklist", totals.checklists.map((name) => [name, name]));
  offer("by-blocking", Object.keys(totals.blocking).map((question) => [question, question]));
  byId("totals").textContent = Object.entries(STATES).map(([state, label]) => `${totals.states[state] ?? 0} ${label}`).join(" · ");
  byId("place").textContent = records.length ? `${offset + 1} to ${offset + records.length} of ${totals.picked}` : "No record is like that.";
  byId("earlier").hidden = !offset;
  byId("later").hidden = offset + AT_A_TIME >= totals.picked;
  const [columns, focused] = [columnsOf(records), byId("records").contains(document.activeElement) && document.activeElement.href];
  const cell = (record) => ([name, content]) => {
    const element = make("td", {}, content(record));
    element.dataset.label = name;
    return element;
  };
  byId("columns").replaceChildren(...columns.map(([name]) => make("th", { scope: "col" }, name)));
  byId("records").replaceChildren(...records.map((record) => make("tr", {}, columns.map(cell(record)))));
  [...byId("records").querySelectorAll("a")].find(({ href }) => href === focused)?.focus();
}

export async function openQueue() {
  leaveQueue();
  const [own, wanted] = [turn, query({ limit: AT_A_TIME, offset })];
  try {
    const [records, totals] = await Promise.all([call("GET", `records?${wanted}`), call("GET", `queue?${wanted}`)]);
    if (own !== turn) return;
    if (offset && !records.length) return turnTo(0);
    if (shown !== (shown = JSON.stringify([records, totals, byId("as-table").checked]))) show(records, totals);
  } catch (error) {
    if (error.status === 401) turn += 1;
    throw error;
  } finally {
    if (own === turn) timer = setTimeout(() => inBackground(openQueue), POLL_MILLISECONDS);
  }
}

export function leaveQueue() {
  clearTimeout(timer);
  turn += 1;
}

function turnTo(first) {
  offset = first;
  return openQueue();
}

// Opens the next record that needs a person, in the queue's order and within its filters.
export async function nextRecord(current) {
  if (current) visited.add(current);
  const records = await call("GET", `records?${query({ state: "to_check", limit: Math.min(visited.size + 1, 1000) })}`);
  const next = records.find(({ id }) => !visited.has(id));
  if (next) return (location.hash = `${next.id}/`);
  visited.clear();
  const last = "That was the last. Go on to start again with those that you passed over.";
  say(records.some(({ id }) => id !== current) ? last : `No ${current ? "other " : ""}record needs a person.`, "news");
}

byId("picking").onchange = byId("reverse").onchange = () => (visited.clear(), inBackground(() => turnTo(0)));
byId("as-table").onchange = () => ((hasChosenView = true), inBackground(openQueue));
byId("earlier").onclick = handled(() => turnTo(Math.max(offset - AT_A_TIME, 0)));
byId("later").onclick = handled(() => turnTo(offset + AT_A_TIME));
byId("first").onclick = handled(() => nextRecord());
byId("labels").onclick = handled(() => download("labels"));
byId("table").onclick = handled(async () => {
  const name = await download(`queue/${byId("as-table").checked ? "table" : "report"}?${query()}`);
  if (name.startsWith("unfinished")) say("Some records are not finished, and the file says so.", "news");
});
