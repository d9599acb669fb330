// A card for each sign: the meaning of the whole sign first, where that is known, and then its rows.

import { copy, drawActions } from "./actions.js";
import { $, $$, byKey, copyOf, setChildren, write } from "./dom.js";
import { drawArrow, drawLine, isDoubtful, meaningOf, newLine } from "./line.js";
import { isPublic, pick, state, words } from "./state.js";

export const linesOf = (indices) => indices.map((index) => state.result.lines[index]);

const isTable = ({ rows }) => rows.filter((row) => row.length > 1).length > 1;

const isUnsure = (sign) => linesOf(sign.lines).every(isDoubtful);

function extentOf({ quad }) {
  const xs = quad.map(([x]) => x);
  return [Math.min(...xs), Math.max(...xs)];
}

// A row may lack cells. Each of its lines goes to the column that it overlaps most, and keeps its order.
function columnsOf(row, fullest) {
  let free = 0;
  return row.map(extentOf).map(([left, right], index) => {
    const open = fullest.slice(free, fullest.length - (row.length - 1 - index)).map(extentOf);
    const overlaps = open.map(([from, to]) => Math.min(right, to) - Math.max(left, from));
    free += overlaps.indexOf(Math.max(...overlaps)) + 1;
    return free;
  });
}

function drawHeader(card, sign, direction) {
  const meaning = meaningOf(sign);
  write($("h2", card), meaning?.text, meaning?.lang);
  write($(".kind", card), !meaning && isTable(sign) ? words().table : "");
  drawArrow($("header .arrow", card), direction);
  const button = $(".copy-sign", card);
  Object.assign(button, { hidden: !sign.text || isPublic(), onclick: () => copy(sign.text, button) });
}

function drawCard(card, sign, elementOf) {
  const table = isTable(sign);
  const rows = table ? sign.rows : sign.rows.flat().map((index) => [index]);
  const fullest = linesOf(rows.reduce((most, row) => (row.length > most.length ? row : most)));
  const directions = [...new Set(linesOf(sign.lines).map((line) => line.direction).filter(Boolean))];
  // The heading speaks for the lines, unless they point different ways.
  const isHeaded = Boolean(meaningOf(sign)) && directions.length <= 1;
  drawHeader(card, sign, isHeaded ? directions[0] : undefined);
  card.classList.toggle("table", table);
  card.style.setProperty("--columns", fullest.length);
  $(".rows", card).role = table ? "table" : "list";
  const children = rows.flatMap((row) => {
    const lines = linesOf(row);
    const [cells, columns] = [lines.map(elementOf), columnsOf(lines, fullest)];
    cells.forEach((cell, index) => {
      drawLine(cell, lines[index], row[index] + 1, isHeaded);
      cell.role = table ? "cell" : "listitem";
      cell.style.gridColumn = row.length === 1 ? "1 / -1" : columns[index];
    });
    // A row is known by its first line, so that the line need not move.
    const holder = cells[0].parentNode?.firstChild === cells[0] ? cells[0].parentNode : copyOf("#row");
    holder.role = table ? "row" : "none";
    setChildren(holder, cells);
    const picked = lines.findIndex((line) => line.key === state.picked);
    return picked < 0 ? [holder] : [holder, drawActions(lines[picked], cells[picked])];
  });
  setChildren($(".rows", card), children);
}

export function drawCards() {
  const [known, focused] = [byKey($$("#cards .line")), document.activeElement];
  const free = new Set($$("#cards .card"));
  const earlierCards = (sign) => linesOf(sign.lines).map(({ key }) => known.get(key)?.closest(".card"));
  // A phone has room for one card, and a misreading should not take it.
  const signs = [...state.result.signs].sort((a, b) => isUnsure(a) - isUnsure(b));
  const cards = signs.map((sign) => earlierCards(sign).find((old) => free.delete(old)) ?? copyOf("#card"));
  signs.forEach((sign, index) => drawCard(cards[index], sign, ({ key }) => known.get(key) ?? newLine(key)));
  setChildren($("#cards"), cards);
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

$("#cards").onkeydown = (event) => {
  const [lines, line] = [$$("#cards .line"), event.target.closest(".line") ?? $("#cards .picked")];
  const at = lines.indexOf(line);
  const next = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: lines.length - 1 };
  if (event.altKey || event.shiftKey || event.metaKey) return;
  if (event.key in next) lines[next[event.key]]?.focus();
  else if (event.target === line && ["Enter", " "].includes(event.key)) pick(line.dataset.key);
  else return;
  event.preventDefault();
};
