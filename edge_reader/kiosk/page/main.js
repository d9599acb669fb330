// Starts the page, wires its controls, and clears the screen for the next visitor.

import { getInfo } from "./api.js";
import { $, $$ } from "./dom.js";
import { RETRY_MS, holdFrame, showFailure, sleep, startCamera, startDemo, startLive, startPhoto } from "./modes.js";
import { isPublic, state, update } from "./state.js";
import { WORDS } from "./words.js";

const ACTIVITY = ["pointerdown", "pointermove", "keydown", "wheel", "paste", "drop", "change"];
const WARNING_S = 20;

let idleTimers = [];

// A browser that is set to keep no data throws on any use of its storage.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function pageLanguageOf(tag) {
  if (/^zh\b/i.test(tag)) return /Hant|^zh-(TW|HK|MO)/i.test(tag) ? "zh-Hant" : "zh-Hans";
  return tag.split("-")[0];
}

function firstLanguage() {
  const wishes = [withStorage((kept) => kept.getItem("language")), state.info?.language, ...navigator.languages, "en"];
  return wishes.filter(Boolean).map(pageLanguageOf).find((language) => language in WORDS);
}

function chooseLanguage(language) {
  withStorage((kept) => kept.setItem("language", language));
  update({ language });
}

function goHome() {
  update({ language: firstLanguage(), picked: null, details: false });
  if (!state.info.live) startDemo();
  else if (state.mode !== "live") startLive();
}

function clearScreen() {
  withStorage((kept) => kept.removeItem("language"));
  for (const dialog of $$("dialog")) dialog.close();
  $("#idle").hidePopover();
  getSelection().removeAllRanges();
  document.activeElement?.blur();
  window.speechSynthesis?.cancel();
  scrollTo(0, 0);
  goHome();
  // Only loading the page again undoes a pinch. With the server away, that would show the browser's error.
  if (visualViewport.scale > 1) getInfo().then(() => location.replace(location.pathname), noteActivity);
}

// Someone who aims the camera or reads a photo's cards need not touch the screen.
function warnOfClearing() {
  if (["camera", "photo"].includes(state.mode) || $("dialog[open]")) $("#idle").showPopover();
}

function noteActivity() {
  const { own_screen: isOwnScreen, idle_s: seconds } = state.info;
  if (!isOwnScreen || !seconds) return;
  idleTimers.forEach(clearTimeout);
  $("#idle").hidePopover();
  const warnAfter = Math.max(seconds - WARNING_S, seconds / 2);
  idleTimers = [setTimeout(warnOfClearing, 1000 * warnAfter), setTimeout(clearScreen, 1000 * seconds)];
}

function acceptFiles() {
  const take = ([file]) => file && startPhoto(file);
  // Android strips the position from a photo that is asked for as an image. Only the owner's are journalled.
  if (!state.info.owner) $("#file").accept = "image/*,.heic,.heif";
  $("#photo").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    take(target.files);
    target.value = "";
  };
  document.onpaste = (event) => take(event.clipboardData.files);
  document.addEventListener("drop", (event) => take(event.dataTransfer.files));
}

function listen() {
  $("#live").onclick = startLive;
  $("#camera").onclick = startCamera;
  $("#demo").onclick = startDemo;
  $("#hold").onclick = holdFrame;
  $("#details").onclick = () => update({ details: !state.details });
  $("#phone").onclick = () => {
    $("#invitation img").src = `v1/qr.svg?${Date.now()}`;
    $("#invitation").showModal();
  };
  for (const name of ACTIVITY) document.addEventListener(name, noteActivity, { capture: true, passive: true });
  document.ondragover = document.ondrop = (event) => event.preventDefault();
  if (isPublic()) document.oncontextmenu = (event) => event.preventDefault();
  else acceptFiles();
}

history.scrollRestoration = "manual";
for (const button of $("#languages").children) button.onclick = () => chooseLanguage(button.lang);
update({ language: firstLanguage(), notice: { name: "working" } });
while (state.info === null) {
  try {
    update({ info: await getInfo() });
  } catch (error) {
    showFailure(error);
    await sleep(RETRY_MS);
  }
}
listen();
goHome();
if (withStorage((kept) => kept.getItem("language"))) noteActivity();
