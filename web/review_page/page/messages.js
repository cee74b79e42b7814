// What the page says and asks. A message goes with the next thing that a person does, or when its cause has passed.
import { button, byId, make } from "./elements.js";

export function say(message = "", kind = "error") {
  Object.assign(byId("problem"), { textContent: message, className: message && kind });
}

// Shows whatever goes wrong in an event's handler. While one runs, the same is not begun again.
export function handled(handler) {
  let isBusy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    say();
    try {
      await handler(event);
    } catch (error) {
      say(error.message);
    } finally {
      isBusy = false;
    }
  };
}

// For work that nobody asked for, and which is tried again.
export async function inBackground(work) {
  try {
    await work();
    if (byId("problem").className === "passing") say();
  } catch (error) {
    say(error.message, "passing");
  }
}

// Asks for one line. It stays open, with the words, until `accept` has taken them. Gives whether it has.
export function askFor(label, properties, accept) {
  const field = make("input", { required: true, autocomplete: "off", ...properties });
  const fault = make("p", { className: "error", role: "alert" });
  const tools = make("p", { className: "tools" }, make("button", { className: "main" }, "Continue"), button("Cancel", () => dialog.close()));
  const form = make("form", { oninput: () => fault.replaceChildren() }, make("label", {}, label, field), fault, tools);
  const dialog = document.body.appendChild(make("dialog", { ariaLabel: label }, form));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.isBusy) return;
    form.isBusy = true;
    try {
      await accept(field.value.trim());
      dialog.close("accepted");
    } catch (error) {
      fault.textContent = error.message;
    }
    form.isBusy = false;
  };
  dialog.showModal();
  field.select();
  return new Promise((done) => (dialog.onclose = () => (dialog.remove(), done(dialog.returnValue === "accepted"))));
}

addEventListener("input", () => byId("problem").className !== "passing" && say());
