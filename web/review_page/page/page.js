// The address's fragment is empty for the queue, or a record's id, with perhaps a slash and a question's id.
import { call } from "./api.js";
import { hasUnsaved, leaveCase, mayLeave, openCase } from "./case.js";
import { byId, isShortcut, make } from "./elements.js";
import { say } from "./messages.js";
import { leaveQueue, openQueue } from "./queue.js";
import { hasUnsent } from "./upload.js";

let address = location.href;

async function listChecklists() {
  const checklists = await call("GET", "checklists");
  if (byId("checklist").length > 1) return;
  for (const { name, description } of checklists) {
    byId("checklist").append(make("option", { value: name }, [name, description].filter(Boolean).join(": ")));
  }
}

async function route() {
  if (!mayLeave()) return history.pushState(null, "", address);
  address = location.href;
  say();
  leaveCase();
  leaveQueue();
  const [id, question] = location.hash.slice(1).split("/").map(decodeURIComponent);
  byId("start").hidden = Boolean(id);
  if (id) return openCase(encodeURIComponent(id), question);
  document.title = "Quoth";
  await Promise.all([listChecklists(), openQueue()]);
}

const routed = () => route().catch((error) => say(error.message));

addEventListener("keydown", (event) => {
  if (isShortcut(event) && event.key.toLowerCase() === "n") byId(byId("start").hidden ? "next" : "first").click();
});
addEventListener("beforeunload", (event) => (hasUnsaved() || hasUnsent()) && event.preventDefault());
addEventListener("hashchange", routed);
routed();
