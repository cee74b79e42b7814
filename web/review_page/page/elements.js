// Strings become text nodes, so nothing from a record is ever read as markup.
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);
export const button = (label, onclick, className = "") => make("button", { type: "button", className, onclick }, label);
export const words = (name) => name.replaceAll("_", " ");
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const valueOf = (value) => (value === "not_applicable" ? words(value) : value);

export function outcome({ status, values, reason }) {
  if (status === "answered") return values.map(valueOf).join("; ");
  return status === "failed" ? "no answer" : reason === "absent" ? "not stated" : "not found";
}

// Whether a key press is meant for the page, and not for a field or the browser.
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.repeat && !"jk".includes(event.key)) &&
  !event.target.closest("dialog, select, input:not([type=checkbox], [type=file]), .editor");

// A double click would do a thing twice, or press whatever took the button's place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
