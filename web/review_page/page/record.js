// The record beside its answers: the original pages or the text. What is in sight is fetched first.
import { call } from "./api.js";
import { byId, make } from "./elements.js";
import { inBackground } from "./messages.js";
import { picture } from "./picture.js";
import { laidOut, rangesIn, spanIn } from "./sheet.js";

const AT_A_TIME = 10;
const MANY_SHEETS = 50;
const pane = byId("record");
const watcher = new IntersectionObserver((seen) => seen.forEach((one) => one.isIntersecting && inBackground(one.target.load)), { root: pane, rootMargin: "100% 0px" });
let sheets = [], marked = {}, turn = 0;

export const showsOriginal = () => pane.classList.contains("original");
const endOf = (piece) => piece.start + [...piece.text].length;
const sheetsOf = (piece) => sheets.filter((one) => one.document === piece.document && one.start < endOf(piece) && piece.start < one.end);

export function showRecord(id, places) {
  const requests = new Map();
  const own = places.map((place, number) => {
    const sheet = { ...place, nodes: [], text: make("div", { className: "text unread" }) };
    sheet.text.load = () => loadTexts(number - (number % AT_A_TIME));
    if (place.has_picture) {
      sheet.picture = picture(`records/${id}/pages/${place.document}/${place.page}`, `Page ${place.page} of ${place.source}`);
      // A page that cannot be pictured is shown as text.
      sheet.picture.element.load = () => sheet.picture.load().catch(() => sheet.picture.element.remove());
    }
    const heading = place.start === 0 && place.page <= 1 && make("h3", {}, place.source);
    const label = place.page && make("p", { className: "page" }, `Page ${place.page}`);
    return Object.assign(sheet, { element: make("div", { className: "sheet" }, heading, label, sheet.picture?.element, sheet.text) });
  });

  async function fetchTexts(first) {
    const layouts = await call("GET", `records/${id}/layouts?offset=${first}&limit=${AT_A_TIME}`);
    for (const [number, layout] of layouts.entries()) {
      const sheet = own[first + number];
      Object.assign(sheet, laidOut(layout, sheet.start)).text.replaceChildren(...sheet.elements);
      sheet.text.classList.remove("unread");
    }
    for (const [name, pieces] of Object.entries(marked)) highlight(name, pieces);
  }

  function loadTexts(first) {
    if (!requests.has(first)) requests.set(first, fetchTexts(first).catch((error) => (requests.delete(first), Promise.reject(error))));
    return requests.get(first);
  }

  [sheets, marked] = [own, {}];
  watcher.disconnect();
  pane.replaceChildren(...own.map((sheet) => sheet.element));
  pane.classList.toggle("long", own.length > MANY_SHEETS);
  pane.scrollTop = 0;
  for (const element of pane.querySelectorAll(".text, .picture")) watcher.observe(element);
  byId("views").hidden = !own.some((sheet) => sheet.picture);
  setView(true);
}

// So that the browser's search finds any of it.
async function loadAllText() {
  const own = sheets;
  for (const sheet of own) if (own === sheets && !showsOriginal()) await sheet.text.load();
}

// It keeps to the page that is in sight, and to its evidence.
export function setView(isOriginal) {
  const { top, height } = pane.getBoundingClientRect();
  const inSight = pane.scrollTop && sheets.find((sheet) => sheet.element.getBoundingClientRect().bottom > top + height / 3);
  pane.classList.toggle("original", isOriginal && !byId("views").hidden);
  byId("original").ariaPressed = isOriginal;
  byId("as-text").ariaPressed = !isOriginal;
  if (inSight) scrollTo(inSight.element, 0);
  if (marked.current?.length && (!inSight || sheetsOf(marked.current[0]).includes(inSight))) goTo(marked.current);
  if (!showsOriginal()) inBackground(loadAllText);
}

const rangesOf = (piece) => sheetsOf(piece).flatMap((sheet) => rangesIn(sheet.nodes, piece.start, endOf(piece)));

// Highlights leave the text's nodes alone, so a selection outlasts them.
export function highlight(name, pieces) {
  const touched = new Set([...(marked[name] ?? []), ...pieces].flatMap(sheetsOf));
  marked[name] = pieces;
  CSS.highlights.set(name, Object.assign(new Highlight(...pieces.flatMap(rangesOf)), { priority: Number(name === "current") }));
  for (const { document, page, picture } of touched) {
    const boxes = pieces.flatMap((piece) => (piece.document === document && piece.boxes) || []);
    picture?.mark(name, boxes.filter((box) => box.page === page));
  }
}

function scrollTo(target, share) {
  const [own, outer] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  pane.scrollBy(own.left - outer.left - pane.clientWidth / 4, own.top - outer.top - pane.clientHeight * share);
}

export async function goTo(pieces) {
  highlight("current", pieces);
  const [own, [sheet]] = [(turn += 1), pieces.length ? sheetsOf(pieces[0]) : []];
  if (!sheet) return;
  const isPictured = () => showsOriginal() && sheet.picture?.element.isConnected;
  if (isPictured()) await sheet.picture.element.load();
  if (!isPictured()) await inBackground(sheet.text.load);
  // The sheets around it take their true heights only once they are in sight.
  for (let tries = 0; tries < 2 && own === turn; tries += 1) {
    const target = isPictured() ? sheet.element.querySelector("rect.current") : rangesOf(pieces[0])[0];
    scrollTo(target ?? sheet.element, target ? 1 / 3 : 0);
    await new Promise(requestAnimationFrame);
  }
}

// What is selected, as one piece for each file that it touches.
export function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return [];
  const [range, pieces] = [selection.getRangeAt(0), []];
  const touched = sheets.filter((sheet) => range.intersectsNode(sheet.text)).map((sheet) => ({ sheet, span: spanIn(sheet.nodes, range) }));
  for (const own of Map.groupBy(touched.filter(({ span }) => span), ({ sheet }) => sheet.document).values()) {
    const [start, end, { document }] = [own[0].span[0], own.at(-1).span[1], own[0].sheet];
    const parts = own.map(({ sheet }) => sheet.points.slice(Math.max(start - sheet.start, 0), end - sheet.start).join(""));
    pieces.push({ document, start, text: parts.join("") });
  }
  return pieces.filter((piece) => piece.text.trim());
}

byId("original").onclick = () => setView(true);
byId("as-text").onclick = () => setView(false);
byId("zoom").onclick = ({ target }) => ((target.ariaPressed = pane.classList.toggle("zoomed")), setView(true), goTo(marked.current ?? []));
