// Draws the page. Text from a sign or from the server is only ever set as textContent.

import { WORDS } from "./words.js";

// A script is told apart three ways: by colour, by glyph and by the dashes of its outline.
const LOOKS = {
  latin: { glyph: "A", dashes: "none", lang: "en" },
  hangul: { glyph: "가", dashes: "0.8rem 0.3rem", lang: "ko" },
  han: { glyph: "字", dashes: "0.2rem 0.2rem", lang: "zh" },
  digit: { glyph: "#", dashes: "0.8rem 0.2rem 0.2rem 0.2rem", lang: "en" },
};
const NO_RESULT = { width: 4, height: 3, lines: [] };
const WAITING = ["working", "starting"];

export const $ = (selector, parent = document) => parent.querySelector(selector);
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);

let words = WORDS.en;
let info = { colours: {} };
let result = NO_RESULT;
let notice = null;
let chosen = null;

const keyOf = (line, index) => line.track ?? index;
const nameOf = (script) => words.scripts[script] ?? script;
const lookOf = (script) => LOOKS[script] ?? { glyph: script.slice(0, 2), dashes: "0.4rem 0.5rem", lang: "" };

function dress(element, script) {
  const [red, green, blue] = info.colours[script] ?? [255, 255, 255];
  element.dataset.script = script;
  element.style.setProperty("--colour", `rgb(${red} ${green} ${blue})`);
  element.style.setProperty("--on-colour", 0.3 * red + 0.6 * green + 0.1 * blue > 105 ? "#04070d" : "#fff");
  element.style.setProperty("--dashes", lookOf(script).dashes);
}

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

// Bitmaps are closed by hand: a kiosk draws millions of them between reloads.
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes]));
}

function paint(canvas, bitmap) {
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
  if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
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

function drawOutlines() {
  const { clientWidth: width, clientHeight: height } = $("#stage");
  const scale = Math.min(width / result.width, height / result.height);
  const [left, top] = [(width - scale * result.width) / 2, (height - scale * result.height) / 2];
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const groups = result.lines.map((line, index) => {
    const corners = widen(line.quad.map(([x, y]) => [left + scale * x, top + scale * y]), 0.22 * rem);
    const group = shape("g", { class: keyOf(line, index) === chosen ? "chosen" : "" });
    dress(group, line.script);
    group.append(...["shadow", "edge"].map((kind) => shape("polygon", { class: kind, points: corners.join(" ") })));

    // The tag stands left of its line, where it hides no line above or below.
    const [wide, high] = [(index < 9 ? 2 : 2.5) * rem, 1.2 * rem];
    const [x, y] = corners.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));
    const box = { x: Math.max(x - wide - 2, 0), y: Math.min(Math.max(y - 2, 0), height - high) };
    const tag = shape("text", { x: box.x + wide / 2, y: box.y + high / 2 });
    tag.textContent = `${index + 1} ${lookOf(line.script).glyph}`;
    group.append(shape("rect", { ...box, width: wide, height: high, rx: 0.3 * rem }), tag);
    return group;
  });
  $("#outlines").replaceChildren(...groups);
  $("#outlines").classList.toggle("choosing", $("#outlines .chosen") !== null);
}

// Cards are reused, so that the list keeps its scroll position and a tap lands while frames arrive.
function drawLines() {
  const list = $("#lines");
  while (list.children.length > result.lines.length) list.lastChild.remove();
  result.lines.forEach((line, index) => {
    const card = list.children[index] ?? list.appendChild(copyOf("#line"));
    const { glyph, lang } = lookOf(line.script);
    dress(card, line.script);
    card.classList.toggle("chosen", keyOf(line, index) === chosen);
    card.classList.toggle("vertical", line.vertical);
    card.onclick = () => choose(keyOf(line, index));
    $(".glyph", card).textContent = glyph;
    $(".about b", card).textContent = index + 1;
    $(".about span", card).textContent = nameOf(line.script);
    Object.assign($(".text", card), { textContent: line.text ?? "", lang });
  });
  $("#count").textContent = result.lines.length;
  $("#empty").hidden = notice !== null;
  drawOutlines();
}

function choose(key) {
  chosen = chosen === key ? null : key;
  drawLines();
}

function drawNotice() {
  $("#notice").hidden = notice === null;
  $("#notice").dataset.name = notice?.name ?? "";
  if (notice === null) return;
  $("#notice").classList.toggle("waiting", WAITING.includes(notice.name));
  [$("#notice h2").textContent, $("#notice .advice").textContent] = words.notices[notice.name];
  $("#notice .cause").textContent = notice.detail;
}

export function showLanguage(language) {
  words = WORDS[language];
  document.documentElement.lang = language;
  document.title = $("#title").textContent = info.title ?? words.title;
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = words[element.dataset.word];
  for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = words[element.dataset.label];
  for (const button of $("#languages").children) button.ariaPressed = button.lang === language;
  const keys = Object.keys(info.colours).map((script) => {
    const key = copyOf("#key");
    dress(key, script);
    $(".glyph", key).textContent = lookOf(script).glyph;
    $(".name", key).textContent = nameOf(script);
    return key;
  });
  $("#legend").replaceChildren(...keys);
  drawNotice();
  drawLines();
}

export function showInfo(given) {
  info = given;
  $("#live").hidden = !info.live;
  $("#phone").hidden = !info.invites;
}

export function showMode(mode) {
  for (const button of document.querySelectorAll("nav button")) button.ariaPressed = button.id === mode;
  $("#mode").hidden = mode !== "live";
  chosen = null;
}

// Lines that are no longer in view must not stay on the screen, so a notice clears them.
export function showNotice(name, detail = "") {
  if (notice?.name === name && notice.detail === detail) return;
  notice = { name, detail };
  result = NO_RESULT;
  drawNotice();
  drawLines();
}

export async function showResult(record, signal) {
  const [picture, ...crops] = await Promise.all(
    [record.picture, ...record.lines.map((line) => line.crop)].map((jpeg) => jpeg && decode(jpeg)),
  );
  if (!signal.aborted) {
    [result, notice] = [record, null];
    $("#stage").style.setProperty("--shape", record.width / record.height);
    $("#picture").hidden = !picture;
    if (picture) paint($("#picture"), picture);
    drawNotice();
    drawLines();
    crops.forEach((crop, index) => paint($("canvas", $("#lines").children[index]), crop));
  }
  for (const bitmap of [picture, ...crops]) bitmap?.close();
}

new ResizeObserver(drawOutlines).observe($("#stage"));
