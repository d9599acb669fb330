// All that the page shows. Change it with `update`, which redraws.

import { WORDS } from "./words.js";

export const NO_RESULT = { width: 4, height: 3, lines: [], signs: [] };

export const state = {
  info: null, // What the server offers, once it has answered.
  language: "en",
  mode: null, // live, camera, photo or demo
  result: NO_RESULT,
  notice: null, // { name, detail, retry }
  events: [], // Of the server's camera, the newest first.
  picked: null, // The key of a line.
  details: false, // The detector's view.
};

const painters = [];

export const words = () => WORDS[state.language];
export const onUpdate = (painter) => painters.push(painter);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const painter of painters) painter();
}

export const pick = (key) => update({ picked: state.picked === key ? null : key });

// A screen that anyone may walk up to. It must offer no way to a dialog that shows the device's files.
export const isPublic = () => state.info.live && state.info.own_screen && !state.info.uploads;
