// One line of a sign: what it says, what it means and which way it points.

import { $, copyOf, setChildren, write } from "./dom.js";
import { dress, glyphOf, nameOf } from "./scripts.js";
import { pick, state, words } from "./state.js";

const OTHER_FORM = { "zh-Hans": "zh-Hant", "zh-Hant": "zh-Hans" };
const CLOCKWISE = ["right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right"];
const EAST_ASIAN = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

export const languageOf = (line) => line.language ?? (line.script === "latin" ? "en" : "");
export const isDoubtful = (line) => Boolean(line.text) && line.text_score < state.info.doubtful;
const isForeign = (line) => EAST_ASIAN.test(line.text ?? "") && line.language !== state.language.split("-")[0];

// Of a line, a sign or an event: in the visitor's language, or else in the nearest that the glossary has.
export function meaningOf({ meaning }) {
  const lang = [state.language, OTHER_FORM[state.language], "en"].find((tag) => meaning?.[tag]);
  return lang && { lang, text: meaning[lang] };
}

export function drawArrow(arrow, direction) {
  arrow.hidden = !direction;
  arrow.ariaLabel = direction ? words().directions[CLOCKWISE.indexOf(direction)] : null;
  arrow.style.rotate = `${45 * CLOCKWISE.indexOf(direction)}deg`;
}

export function fill(element, line) {
  const meaning = meaningOf(line);
  element.classList.toggle("doubtful", isDoubtful(line));
  element.classList.toggle("vertical", Boolean(line.vertical));
  const onlyRepeats = meaning?.text.toLowerCase() === line.text?.toLowerCase();
  write($(".meaning", element), onlyRepeats ? "" : meaning?.text, meaning?.lang);
  write($(".text", element), line.text, languageOf(line));
  write($(".romanized", element), line.romanized, "en");
}

// Each word stands over its gloss. A name has only its sound, in brackets, lest it pass for an English word.
function drawGlosses(list, line, shown) {
  list.parentNode.hidden = shown.length === 0;
  const pairs = shown.map((word, index) => {
    const pair = list.children[index] ?? copyOf("#gloss");
    write($("dt", pair), word.text, languageOf(line));
    const unglossed = EAST_ASIAN.test(word.text) ? `[${word.romanized ?? word.text}]` : word.text;
    write($("dd", pair), word.gloss ?? unglossed, "en");
    pair.classList.toggle("sound", !word.gloss);
    return pair;
  });
  setChildren(list, pairs);
}

export function newLine(key) {
  const element = copyOf("#line");
  element.dataset.key = key;
  element.onclick = () => {
    const hasJustSelected = !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
    if (!hasJustSelected) pick(key);
  };
  return element;
}

// Under a heading that speaks for it, a line gives only its text and its sound.
export function drawLine(element, line, number, isHeaded) {
  fill(element, isHeaded ? { ...line, meaning: null } : line);
  drawArrow($(".arrow", element), isHeaded ? undefined : line.direction);
  const needsHelp = !isHeaded && !meaningOf(line) && isForeign(line);
  const hasGloss = line.words?.some((word) => word.gloss);
  drawGlosses($(".glosses dl", element), line, needsHelp && hasGloss ? line.words : []);
  $(".unknown", element).hidden = !needsHelp || hasGloss || isDoubtful(line);
  $(".unread", element).hidden = line.text !== "";
  element.classList.toggle("picked", line.key === state.picked);
  element.ariaCurrent = String(line.key === state.picked);
  element.ariaLabel = line.text ? null : `${number}. ${nameOf(line.script)}`;
  dress(element, line.script);
  const scores = [line.score, line.text_score].filter((score) => score !== undefined).map((score) => score.toFixed(2));
  write($(".glyph", element), glyphOf(line.script));
  write($(".figures", element), [number, nameOf(line.script), scores.join(" / ")].join(" · "));
}
