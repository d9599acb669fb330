// One line of a sign: what it says, and how to enlarge, copy and hear it.

import { $, copyOf, paint, wipe, write } from "./dom.js";
import { dress, glyphOf, nameOf } from "./scripts.js";
import { isPublic, pick, state, update } from "./state.js";

const COPIED_MS = 2000;
const OTHER_FORM = { "zh-Hans": "zh-Hant", "zh-Hant": "zh-Hans" };
const VOICES = { ko: /^ko(?![a-z])/i, ja: /^ja(?![a-z])/i, zh: /^(cmn|zh(?![-_](HK|MO|yue)))/i, en: /^en/i };

const languageOf = (line) => line.language ?? (line.script === "latin" ? "en" : "");
export const isDoubtful = (line) => Boolean(line.text) && line.text_score < state.info.doubtful;

// In the visitor's language, or else in the nearest that the glossary has.
export function meaningOf(line) {
  const lang = [state.language, OTHER_FORM[state.language], "en"].find((tag) => line.meaning?.[tag]);
  return lang && { lang, text: line.meaning[lang] };
}

// Any other voice would send the text to its maker's server.
function voiceFor(line) {
  const wanted = VOICES[languageOf(line)];
  return wanted && window.speechSynthesis?.getVoices().find((voice) => voice.localService && wanted.test(voice.lang));
}

function speak(line) {
  const voice = voiceFor(line);
  speechSynthesis.cancel();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(line.text), { voice, lang: voice.lang, rate: 0.85 }));
}

// navigator.clipboard is missing on plain HTTP, which is how many phones reach a kiosk.
function copy(row) {
  getSelection().selectAllChildren($(".text", row));
  if (!document.execCommand("copy")) return;
  getSelection().removeAllRanges();
  const label = (word) => {
    $(".copy span", row).dataset.word = word;
    update();
  };
  label("copied");
  setTimeout(label, COPIED_MS, "copy");
}

function fill(element, line) {
  const meaning = meaningOf(line);
  element.classList.toggle("doubtful", isDoubtful(line));
  element.classList.toggle("vertical", line.vertical);
  write($(".meaning", element), meaning?.text, meaning?.lang);
  write($(".text", element), line.text, languageOf(line));
  write($(".romanized", element), line.romanized, "en");
}

// The poster holds still while the camera moves on.
function enlarge(row, line) {
  fill($("#poster .line"), line);
  paint($("#poster canvas"), $("canvas", row));
  const width = [...(line.text ?? "")].reduce((sum, letter) => sum + (letter < "\u1100" ? 0.65 : 1), 0);
  $("#poster").style.setProperty("--letters", Math.max(width, 1));
  $("#poster").showModal();
}

export function newRow(key) {
  const row = copyOf("#line");
  row.dataset.key = key;
  row.onclick = ({ target }) => {
    const hasJustSelected = !getSelection().isCollapsed && row.contains(getSelection().anchorNode);
    if (!target.closest("button") && !hasJustSelected) pick(key);
  };
  return row;
}

export function drawRow(row, line, number) {
  fill(row, line);
  dress(row, line.script);
  row.classList.toggle("picked", line.key === state.picked);
  row.ariaCurrent = String(line.key === state.picked);
  row.ariaLabel = line.text ? null : `${number}. ${nameOf(line.script)}`;
  $(".unread", row).hidden = line.text !== "";
  const scores = [line.score, line.text_score].filter((score) => score !== undefined).map((score) => score.toFixed(2));
  write($(".glyph", row), glyphOf(line.script));
  write($(".figures", row), [number, nameOf(line.script), scores.join(" / ")].join(" · "));
  $(".enlarge", row).onclick = () => enlarge(row, line);
  Object.assign($(".copy", row), { hidden: !line.text || isPublic(), onclick: () => copy(row) });
  const canSpeak = line.key === state.picked && line.text && voiceFor(line);
  Object.assign($(".speak", row), { hidden: !canSpeak, onclick: () => speak(line) });
}

$("#poster").onclose = () => {
  fill($("#poster .line"), {});
  wipe($("#poster canvas"));
};
// Browsers list their voices only some time after they are first asked.
window.speechSynthesis?.addEventListener("voiceschanged", () => update());
