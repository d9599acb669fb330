// What a visitor can do with the line that is picked: enlarge it, copy it and hear it.

import { $, copyOf, paint, wipe, write } from "./dom.js";
import { fill, languageOf } from "./line.js";
import { isPublic, update } from "./state.js";

const COPIED_MS = 2000;
const POSTER_PX = [16, 600]; // The least and the greatest size of its text.
const VOICES = { ko: /^ko(?![a-z])/i, ja: /^ja(?![a-z])/i, zh: /^(cmn|zh(?![-_](HK|MO|yue)))/i, en: /^en/i };
// Android calls every voice local, even one that uses the network.
const MAY_BE_ONLINE = /Android/.test(navigator.userAgent);

const actions = copyOf("#actions");

// For a kanji eSpeak says "Chinese letter", and its first Mandarin voice reads the tones out as English numbers.
const mangles = ({ name }, language, text) =>
  /espeak/i.test(name) && (language === "ja" ? /\p{sc=Han}/u.test(text) : /latin as English/.test(name));

// Any voice but a local one would send the text to its maker's server.
function voiceFor(line) {
  const language = languageOf(line);
  const fits = (voice) => voice.localService && VOICES[language]?.test(voice.lang) && !mangles(voice, language, line.text);
  return window.speechSynthesis?.getVoices().find(fits);
}

function speak(text, voice) {
  speechSynthesis.cancel();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, rate: 0.85 }));
}

// navigator.clipboard is missing on plain HTTP, which is how many phones reach a kiosk.
export function copy(text, button) {
  write($("#clipboard"), text);
  getSelection().selectAllChildren($("#clipboard"));
  const isCopied = document.execCommand("copy");
  getSelection().removeAllRanges();
  write($("#clipboard"));
  if (!isCopied) return;
  const label = $("[data-word]", button);
  const show = (word, isDone) => {
    label.dataset.word = word;
    button.classList.toggle("done", isDone);
    update();
  };
  show("copied", true);
  setTimeout(show, COPIED_MS, button.dataset.name, false);
}

// Finds the largest text with which the poster needs no scrolling and breaks no word.
function fitPoster() {
  const [poster, text] = [$("#poster"), $("#poster .text")];
  if (!poster.open) return;
  const fits = (size) => {
    text.style.fontSize = `${size}px`;
    return poster.scrollHeight <= poster.clientHeight && text.scrollWidth <= text.clientWidth;
  };
  let [least, most] = POSTER_PX;
  while (most - least > 1) {
    const middle = Math.round((least + most) / 2);
    [least, most] = fits(middle) ? [middle, most] : [least, middle];
  }
  fits(least);
}

// The poster holds still while the camera moves on.
function enlarge(line, crop) {
  fill($("#poster .line"), line);
  paint($("#poster canvas"), crop);
  $("#poster").showModal();
  fitPoster();
}

export function drawActions(line, element) {
  const voice = line.text && voiceFor(line);
  $(".enlarge", actions).onclick = () => enlarge(line, $("canvas", element));
  const button = $(".copy", actions);
  Object.assign(button, { hidden: !line.text || isPublic(), onclick: () => copy(line.text, button) });
  Object.assign($(".speak", actions), { hidden: !voice, onclick: () => speak(line.text, voice) });
  $(".online", actions).hidden = !(voice && MAY_BE_ONLINE);
  return actions;
}

// The page's scroll padding keeps these clear of the bar at the bottom.
export function revealActions() {
  for (const element of [$("#cards .picked"), actions]) element?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

$("#poster").onclose = () => {
  fill($("#poster .line"), {});
  wipe($("#poster canvas"));
};
addEventListener("resize", fitPoster);
// Browsers list their voices only some time after they are first asked.
window.speechSynthesis?.addEventListener("voiceschanged", () => update());
window.speechSynthesis?.getVoices();
