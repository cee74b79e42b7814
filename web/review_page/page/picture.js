// A page as it was printed or scanned, with boxes over it.
import { addressOf } from "./api.js";
import { make } from "./elements.js";

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function picture(path, alt) {
  const overlay = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true });
  const element = make("div", { className: "picture" }, overlay);
  let loading;

  async function fetched() {
    const image = make("img", { alt, src: await addressOf(path) });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    element.prepend(image);
  }

  // `name` is that of the highlight. The current one lies on top.
  function mark(name, boxes) {
    for (const old of overlay.querySelectorAll(`.${name}`)) old.remove();
    const rects = boxes.map(({ left, top, right, bottom }) => shape("rect", { class: name, x: left, y: top, width: right - left, height: bottom - top }));
    name === "current" ? overlay.append(...rects) : overlay.prepend(...rects);
  }

  return { element, mark, load: () => (loading ??= fetched()) };
}
