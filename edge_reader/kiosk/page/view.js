// Draws the state, and takes in results and notices.

import { revealActions } from "./actions.js";
import { drawCards, linesOf } from "./cards.js";
import { drawChanges } from "./changes.js";
import { $, $$, byKey, paint, wipe, write } from "./dom.js";
import { giveKeys } from "./identity.js";
import { meaningOf } from "./line.js";
import { drawOutlines } from "./outlines.js";
import { drawLegend } from "./scripts.js";
import { NO_RESULT, isPublic, onUpdate, state, update, words } from "./state.js";

const WAITING = ["working", "starting"];
const SETTLED_MS = 700; // A screen reader hears only of what has stood for this long.

let announcement = { text: "", timer: null };
let revealed = null;

function drawNotice() {
  const { notice, details } = state;
  const [headline, advice] = words().notices[notice?.name] ?? [];
  $("#notice").hidden = notice === null;
  $("#notice").dataset.name = notice?.name ?? "";
  $("#notice").classList.toggle("waiting", WAITING.includes(notice?.name));
  write($("#notice h2"), headline);
  write($("#notice .advice"), advice);
  // The server's own words are in English, and are for whoever runs it.
  write($("#notice .cause"), details ? notice?.detail : "");
  Object.assign($("#retry"), { hidden: !notice?.retry, onclick: notice?.retry });
}

function drawControls() {
  const { info, language, mode, details } = state;
  document.documentElement.lang = language;
  document.title = info?.title ?? words().title;
  write($("#title"), document.title);
  for (const element of $$("[data-word]")) write(element, words()[element.dataset.word]);
  for (const element of $$("[data-label]")) element.ariaLabel = words()[element.dataset.label];
  for (const button of $("#languages").children) button.ariaPressed = button.lang === language;
  for (const button of $$("nav button:not(#phone)")) button.ariaPressed = button.id === mode;
  document.body.classList.toggle("details", details);
  $("#details").ariaChecked = details;
  $("#mode").hidden = mode !== "live";
  $("nav").hidden = $("#details").hidden = info === null;
  if (info === null) return;
  $("#live").hidden = !info.live;
  $("#phone").hidden = !info.invites;
  $("#camera").hidden = $("#photo").hidden = isPublic();
}

function hint() {
  if (state.notice) return "";
  return state.result.lines.length ? words().hint : (words().empty[state.mode] ?? words().empty.photo);
}

function summary() {
  if (state.notice) return words().notices[state.notice.name].join(" ");
  if (state.result.lines.length === 0) return hint();
  const said = state.result.signs.map((sign) => {
    const parts = (meaningOf(sign) ? [sign] : linesOf(sign.lines)).map((part) => (meaningOf(part) ?? part).text);
    return [...new Set(parts)].filter(Boolean).join(", ");
  });
  return [`${words().signs}: ${said.length}`, ...said.filter(Boolean)].join(". ");
}

function announce(text) {
  if (text === announcement.text) return;
  clearTimeout(announcement.timer);
  announcement = { text, timer: setTimeout(write, SETTLED_MS, $("#announcement"), text) };
}

onUpdate(() => {
  drawCards();
  drawChanges();
  drawControls();
  drawNotice();
  drawLegend();
  drawOutlines();
  write($("#hint"), hint());
  announce(summary());
  if (state.picked && state.picked !== revealed) revealActions();
  revealed = state.picked;
});

// Neither a photo nor lines that are no longer in view may stay on the screen, so a notice clears them.
export function showNotice(name, detail = "", retry = null) {
  wipe($("#picture"));
  update({ notice: { name, detail, retry }, result: NO_RESULT });
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes]));
}

export async function showResult(result, signal) {
  const [picture, ...crops] = await Promise.all(
    [result.picture, ...result.lines.map((line) => line.crop)].map((jpeg) => jpeg && decode(jpeg)),
  );
  if (!signal.aborted) {
    giveKeys(result.lines);
    const alone = result.lines.map(({ text }, index) => ({ lines: [index], rows: [[index]], text }));
    $("#stage").style.setProperty("--shape", result.width / result.height);
    $("#stage").classList.remove("stale");
    $("#picture").hidden = !picture;
    if (picture) paint($("#picture"), picture);
    update({ result: { ...result, signs: result.signs.length ? result.signs : alone }, notice: null });
    const lines = byKey($$("#cards .line"));
    crops.forEach((crop, index) => paint($("canvas", lines.get(result.lines[index].key)), crop));
  }
  // Bitmaps are closed by hand: a kiosk draws millions of them between reloads.
  for (const bitmap of [picture, ...crops]) bitmap?.close();
}
