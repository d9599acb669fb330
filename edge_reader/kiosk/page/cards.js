// A card for each sign: its meaning first, and then its lines.

import { $, $$, byKey, copyOf, setChildren, write } from "./dom.js";
import { drawRow, isDoubtful, meaningOf, newRow } from "./line.js";
import { pick, state, words } from "./state.js";

const MOST_IN_HEADING = 3;

export const linesOf = (sign) => sign.lines.map((index) => state.result.lines[index]);

// Each line keeps its own spelling in its own language, so two spellings of one entry may differ in two.
function agree(a, b) {
  const shared = Object.keys(a.meaning).filter((tag) => tag in b.meaning);
  const same = shared.filter((tag) => a.meaning[tag] === b.meaning[tag]);
  return same.length > shared.length / 2 || meaningOf(a).text === meaningOf(b).text;
}

// A sign often says one thing in three languages.
export function meaningsOf(lines) {
  const known = lines.filter(meaningOf);
  return known.filter((line) => known.find((other) => agree(line, other)) === line).map(meaningOf);
}

function drawHeading(card, lines) {
  const meanings = meaningsOf(lines);
  const shown = meanings.slice(0, MOST_IN_HEADING).map(({ text }) => text);
  const hasUnknown = lines.some((line) => !meaningOf(line) && line.script !== "digit");
  const heading = [...shown, ...(hasUnknown || meanings.length > shown.length ? ["…"] : [])].join(" · ");
  const without = lines.some((line) => line.text && !isDoubtful(line)) ? words().unknown : "";
  write($("h2", card), meanings.length ? heading : without, meanings[0]?.lang ?? state.language);
  card.classList.toggle("unknown", meanings.length === 0);
  // Where the heading is not true of every line, each line says which part is its own.
  card.classList.toggle("mixed", meanings.length > 1 || hasUnknown);
}

export function drawCards() {
  const [rows, focused] = [byKey($$("#cards .line")), document.activeElement];
  const free = new Set($$("#cards .card"));
  const cards = state.result.signs.map((sign) => {
    const lines = linesOf(sign);
    const own = lines.map((line) => rows.get(line.key) ?? newRow(line.key));
    const card = own.map((row) => row.closest(".card")).find((old) => free.delete(old)) ?? copyOf("#card");
    lines.forEach((line, index) => drawRow(own[index], line, sign.lines[index] + 1));
    drawHeading(card, lines);
    setChildren($("ul", card), own);
    return card;
  });
  setChildren($("#cards"), cards);
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

$("#cards").onkeydown = (event) => {
  const [rows, row] = [$$("#cards .line"), event.target.closest(".line")];
  const at = rows.indexOf(row);
  const next = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: rows.length - 1 };
  if (event.altKey || event.shiftKey || event.metaKey) return;
  if (event.key in next) rows[next[event.key]]?.focus();
  else if (event.target === row && ["Enter", " "].includes(event.key)) pick(row.dataset.key);
  else return;
  event.preventDefault();
};
