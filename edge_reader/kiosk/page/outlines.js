// Outlines each line over the picture. A tap on an outline picks its line.

import { $, byKey, setChildren } from "./dom.js";
import { dress, glyphOf } from "./scripts.js";
import { pick, state } from "./state.js";

const PADDING = 2; // CSS pixels between a line and its outline

function shape(name, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

// Moves each corner outwards along both of its sides, so that the outline covers no stroke.
function widen(corners, by) {
  return corners.map((corner, index) =>
    [corners.at(index - 1), corners.at(index - 3)].reduce(([x, y], other) => {
      const angle = Math.atan2(corner[1] - other[1], corner[0] - other[0]);
      return [x + by * Math.cos(angle), y + by * Math.sin(angle)];
    }, corner),
  );
}

function boxAround(corners) {
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function newOutline(key) {
  const group = shape("g", { "data-key": key });
  group.append(shape("polygon", { class: "shadow" }), shape("polygon", { class: "edge" }));
  group.onclick = () => pick(key);
  return group;
}

// A tag stands beside its line, and is left out where it would cover any text.
function makeTags(outlines, stageWidth, rem) {
  const taken = outlines.map(boxAround);
  return state.result.lines.flatMap((line, index) => {
    const [own, width, height] = [taken[index], (index < 9 ? 2 : 2.5) * rem, 1.2 * rem];
    const box = [own.x - width - 2, own.x + own.width + 2]
      .map((x) => ({ x, y: Math.max(own.y, 0), width, height }))
      .find((box) => box.x >= 0 && box.x + width <= stageWidth && !taken.some((other) => overlap(box, other)));
    if (!box) return [];
    taken.push(box);
    const [tag, label] = [shape("g"), shape("text", { x: box.x + width / 2, y: box.y + height / 2 })];
    label.textContent = `${index + 1} ${glyphOf(line.script)}`;
    tag.append(shape("rect", { ...box, rx: 0.3 * rem }), label);
    dress(tag, line.script);
    return tag;
  });
}

export function drawOutlines() {
  const { result, picked, details } = state;
  const { clientWidth: width, clientHeight: height } = $("#stage");
  const scale = Math.min(width / result.width, height / result.height);
  const [left, top] = [(width - scale * result.width) / 2, (height - scale * result.height) / 2];
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const outlines = result.lines.map(({ quad }) => widen(quad.map(([x, y]) => [left + scale * x, top + scale * y]), PADDING));
  const old = byKey($("#shapes").children);
  const groups = result.lines.map((line, index) => {
    const group = old.get(line.key) ?? newOutline(line.key);
    group.classList.toggle("picked", line.key === picked);
    dress(group, line.script);
    for (const polygon of group.children) polygon.setAttribute("points", outlines[index].join(" "));
    return group;
  });
  setChildren($("#shapes"), groups);
  $("#tags").replaceChildren(...(details ? makeTags(outlines, width, rem) : []));
}

new ResizeObserver(drawOutlines).observe($("#stage"));
