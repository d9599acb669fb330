// In the detector's view a script is told apart three ways: by colour, by glyph and by its outline's dashes.

import { $, copyOf, write } from "./dom.js";
import { state } from "./state.js";

const DASHES = ["none", "0.8rem 0.3rem", "0.2rem 0.2rem", "0.8rem 0.2rem 0.2rem 0.2rem", "0.45rem 0.45rem", "0.1rem 0.5rem"];

export const glyphOf = (script) => state.info.scripts[script]?.sample || script.slice(0, 2);
export const nameOf = (script) => state.info.scripts[script]?.names[state.language] ?? script;

export function dress(element, script) {
  const [red, green, blue] = state.info.colours[script] ?? [255, 255, 255];
  element.style.setProperty("--colour", `rgb(${red} ${green} ${blue})`);
  element.style.setProperty("--on-colour", 0.3 * red + 0.6 * green + 0.1 * blue > 105 ? "#04070d" : "#fff");
  element.style.setProperty("--dashes", DASHES.at(Object.keys(state.info.scripts).indexOf(script) % DASHES.length));
}

export function drawLegend() {
  Object.keys(state.info?.scripts ?? {}).forEach((script, index) => {
    const key = $("#legend").children[index] ?? $("#legend").appendChild(copyOf("#key"));
    dress(key, script);
    write($(".glyph", key), glyphOf(script));
    write($(".name", key), nameOf(script));
  });
}
