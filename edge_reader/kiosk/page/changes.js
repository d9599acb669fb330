// What has lately happened on the board that the server's camera watches, the newest first.

import { $, byKey, copyOf, setChildren, write } from "./dom.js";
import { meaningOf } from "./line.js";
import { state, update, words } from "./state.js";

const MOST_SHOWN = 4;
const SHOWN_FOR_S = 600;

export const noteEvent = (event) => update({ events: [event, ...state.events].slice(0, MOST_SHOWN) });

// Only what has changed stands out, with the old text struck through beside it.
function cellsOf({ row, previous_row: before, text }) {
  const element = (name, textContent) => Object.assign(document.createElement(name), { textContent });
  if (!before) return (row ?? [text]).map((cell) => element("span", cell));
  const hasStayed = (cell, index, other) => (row.length === before.length ? other[index] === cell : other.includes(cell));
  const gone = (index) => (index in before && !hasStayed(before[index], index, row) ? [element("del", before[index])] : []);
  const now = (index) => (index in row ? [element(hasStayed(row[index], index, before) ? "span" : "ins", row[index])] : []);
  return Array.from({ length: Math.max(row.length, before.length) }, (_, index) => [...gone(index), ...now(index)]).flat();
}

function newItem(event) {
  const item = copyOf("#change");
  Object.assign(item.dataset, { key: event.id, kind: event.kind });
  Object.assign($(".cells", item), { lang: event.language ?? "" }).append(...cellsOf(event));
  return item;
}

export function drawChanges() {
  const old = byKey($("#changes ol").children);
  const recent = state.mode === "live" ? state.events.filter(({ time }) => Date.now() / 1000 - time < SHOWN_FOR_S) : [];
  const items = recent.map((event) => {
    const [item, meaning] = [old.get(event.id) ?? newItem(event), meaningOf(event)];
    write($(".kind", item), words().kinds[event.kind]);
    write($("time", item), new Date(1000 * event.time).toLocaleTimeString(state.language, { timeStyle: "short" }));
    write($(".meaning", item), meaning?.text, meaning?.lang);
    return item;
  });
  setChildren($("#changes ol"), items);
  $("#changes").hidden = items.length === 0;
}
