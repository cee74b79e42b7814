import { byId, make } from "./elements.js";
import { askFor } from "./messages.js";

let unlocking;

async function send(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const isJson = body && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const reply = await fetch(`v1/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (reply.status === 401 && (token !== sessionStorage.getItem("token") || (await unlock()))) return send(method, path, body);
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => null);
  const message = problem?.error?.message ?? `The server gave the status ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status });
}

function unlock() {
  const tried = async (token) => {
    const reply = await fetch("v1/checklists", { headers: { Authorization: `Bearer ${token}` } });
    if (reply.status === 401) throw new Error("That token is wrong.");
    sessionStorage.setItem("token", token);
  };
  unlocking ??= askFor("This server needs its token", { type: "password", pattern: "\\s*[!-~]+\\s*" }, tried);
  return unlocking.finally(() => (unlocking = undefined));
}

export async function call(method, path, body) {
  const reply = await send(method, path, body);
  return reply.status === 204 ? null : reply.json();
}

// A plain link or picture could not carry the token.
export const addressOf = async (path) => URL.createObjectURL(await (await send("GET", path)).blob());

// Gives the file's name.
export async function download(path) {
  const reply = await send("GET", path);
  const file = await reply.blob();
  if (!file.size) throw new Error("There is nothing to export yet; accept or correct an answer first.");
  const [href, name] = [URL.createObjectURL(file), reply.headers.get("Content-Disposition").match(/"(.*)"/)[1]];
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}

export const reviewer = () => localStorage.getItem("reviewer");

function showReviewer() {
  byId("reviewer").textContent = `Reviewer: ${reviewer() ?? "not named"}`;
}

const askForName = () =>
  askFor("Your name, for the audit", { value: reviewer() ?? "", maxLength: 100, pattern: ".*\\S.*" }, (name) => {
    localStorage.setItem("reviewer", name);
    showReviewer();
  });

// The address of a change, with the name of the person who makes it.
export async function signed(path, query = {}) {
  if (!reviewer() && !(await askForName())) throw new Error("Nothing was saved, since a change needs your name.");
  return `${path}?${new URLSearchParams({ ...query, by: reviewer() })}`;
}

byId("reviewer").onclick = askForName;
addEventListener("storage", showReviewer);
showReviewer();
