// The files of new records. Whatever is dropped or chosen joins those that are listed.
import { call } from "./api.js";
import { button, byId, make } from "./elements.js";
import { handled, say } from "./messages.js";

const isWanted = (name) => !/^\.|^~\$|^(thumbs\.db|desktop\.ini)$/i.test(name);
const keyOf = ({ name, files }) => JSON.stringify([name, files.map((file) => [file.name, file.size, file.lastModified])]);
// Each is a file or a folder.
let items = [];

export const hasUnsent = () => items.length > 0;

function show(next) {
  items = [...new Map(next.map((item) => [keyOf(item), item])).values()];
  const row = (item) => {
    const remove = button("Remove", () => (show(items.filter((other) => other !== item)), say(), byId("files").focus()));
    const count = item.isFolder && `, a folder with ${item.files.length} ${item.files.length === 1 ? "file" : "files"}`;
    const fault = item.fault && make("span", { className: "error" }, ` ${item.fault}`);
    return make("li", { className: "row" }, make("span", {}, item.name, count, fault), Object.assign(remove, { ariaLabel: `Remove ${item.name}` }));
  };
  byId("chosen").replaceChildren(...items.map(row));
  byId("apart").closest("label").hidden = items.length < 2;
}

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
  const [reader, entries] = [entry.createReader(), []];
  // A reader gives at most 100 at a time.
  for (let more; (more = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) entries.push(...more);
  const wanted = entries.filter(({ name }) => isWanted(name)).sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(wanted.map(filesIn))).flat();
}

function add(found) {
  show([...items, ...found.filter((item) => item.files.length)]);
  const empty = found.filter((item) => !item.files.length).map((item) => item.name);
  say(empty.length ? `There is no file in ${empty.join(", ")}.` : "");
}

async function dropped(transfer) {
  // The entries can be had only while the event lasts.
  const given = [...transfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const itemOf = async ([entry, file]) =>
    entry?.isDirectory ? { name: entry.name, files: await filesIn(entry), isFolder: true } : { name: file.name, files: [file] };
  add(await Promise.all(given.map(itemOf)));
}

async function store(group) {
  const form = new FormData();
  for (const file of group.flatMap((item) => item.files)) form.append("files", file);
  form.set("name", group.map((item) => item.name).join(", ").slice(0, 1000));
  for (const id of ["checklist", "question"]) form.set(id, byId(id).value);
  const { id } = await call("POST", "records", form);
  show(items.filter((item) => !group.includes(item)));
  return id;
}

async function storeEach() {
  const all = [...items];
  for (const [done, item] of all.entries()) {
    byId("reading").textContent = `Reading ${done + 1} of ${all.length}.`;
    await store([item]).catch((error) => (item.fault = error.message.replace(`${item.name}: `, "")));
  }
  show(items);
  if (items.length) throw new Error("Those that are still listed were not added.");
}

byId("new").onsubmit = handled(async () => {
  if (!items.length) throw new Error("Drop or choose the record's files first.");
  if (!byId("checklist").value && !byId("question").value.trim()) throw new Error("Pick a checklist or type a question.");
  byId("reading").textContent = "Reading the files. A scan takes a few seconds a page.";
  try {
    if (items.length > 1 && byId("apart").checked) await storeEach();
    else location.hash = await store(items);
    byId("question").value = "";
  } finally {
    byId("reading").textContent = "";
  }
});
byId("files").onchange = ({ target }) => {
  add([...target.files].map((file) => ({ name: file.name, files: [file] })));
  target.value = "";
};
byId("folder").onchange = ({ target }) => {
  const files = [...target.files].filter((file) => file.webkitRelativePath.split("/").slice(1).every(isWanted));
  add([{ name: target.files[0]?.webkitRelativePath.split("/")[0] ?? "that folder", files, isFolder: true }]);
  target.value = "";
};

// A file that is dropped beside the box would otherwise replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  dropped(event.dataTransfer).catch((error) => say(`That could not be read: ${error.message}`));
  location.hash = "";
});
