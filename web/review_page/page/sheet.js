// One sheet's text, with its tables and ticks. The server counts code points, and the browser UTF-16 units.
import { make } from "./elements.js";

// Gives the elements, and each text node with its place in the document.
export function laidOut([text, blocks, ticks], offset) {
  const [points, nodes] = [[...text], []];

  function node(start, end) {
    nodes.push({ start: offset + start, end: offset + end, node: new Text(points.slice(start, end).join("")) });
    return nodes.at(-1).node;
  }

  function stretch([start, end]) {
    const parts = [];
    for (const [[from, to], isTicked] of ticks.filter(([box]) => start <= box[0] && box[1] <= end)) {
      const looks = { className: `tick${isTicked ? " ticked" : ""}`, role: "img", ariaLabel: isTicked ? "ticked" : "not ticked" };
      parts.push(node(start, from), make("span", looks, node(from, to)));
      start = to;
    }
    return [...parts, node(start, end)];
  }

  const row = (head) => (cells, number) => make("tr", {}, cells.map((cell) => make(number < head && cell[0] < cell[1] ? "th" : "td", {}, stretch(cell))));
  const elements = blocks.flatMap(([span, rows, head]) => (rows.length ? make("table", {}, rows.map(row(head))) : stretch(span)));
  return { elements, points, nodes: nodes.filter(({ start, end }) => start < end) };
}

export function rangesIn(nodes, start, end) {
  return nodes.filter((one) => one.start < end && start < one.end).map(({ start: first, node }) => {
    const units = (offset) => [...node.data].slice(0, Math.max(offset - first, 0)).join("").length;
    const range = new Range();
    range.setStart(node, units(start));
    range.setEnd(node, units(end));
    return range;
  });
}

// Where a selection begins and ends among `nodes`, if it touches them.
export function spanIn(nodes, range) {
  const touched = nodes.filter(({ node }) => range.intersectsNode(node));
  if (!touched.length) return null;
  const [first, last] = [touched[0], touched.at(-1)];
  const place = ({ start, node }, units) => start + [...node.data.slice(0, units)].length;
  return [
    first.node === range.startContainer ? place(first, range.startOffset) : first.start,
    last.node === range.endContainer ? place(last, range.endOffset) : last.end,
  ];
}
