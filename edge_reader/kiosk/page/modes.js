// Where pictures come from. One mode runs at a time, and starting another aborts its signal.

import { Refusal, SILENCE_MS, detect, getDemo, getInfo, liveEvents } from "./api.js";
import { noteEvent } from "./changes.js";
import { $ } from "./dom.js";
import { forgetLines } from "./identity.js";
import { state, update } from "./state.js";
import { showNotice, showResult } from "./view.js";

export const RETRY_MS = 1500;
const FRAME_MS = 150;
const STALE_MS = 2000; // Outlines older than this no longer fit the camera's picture.
const FRAME_SIDE = 960;
const SERVER_CAMERA = { starting: "starting", lost: "cameraLost", ended: "ended" };
const OWN_CAMERA = { NotAllowedError: "cameraDenied", NotFoundError: "noCamera" };
const NO_USE_AGAIN = ["tooLarge", "badPicture", "insecure", "noCamera", "locked", "needsToken"];

let running = new AbortController();

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// With `retry` the visitor decides when to try again. Without it, the caller goes on trying.
export function showFailure(error, retry = null) {
  const unreachable = navigator.onLine ? (retry ? "unanswered" : "reconnecting") : "noNetwork";
  const name = error.notice ?? unreachable;
  showNotice(name, error.message, NO_USE_AGAIN.includes(name) ? null : retry);
}

async function start(mode, run) {
  running.abort();
  const { signal } = (running = new AbortController());
  const retry = () => start(mode, run);
  forgetLines();
  update({ mode, picked: null });
  scrollTo(0, 0);
  try {
    await run(signal, retry);
  } catch (error) {
    if (!signal.aborted) showFailure(error, retry);
  }
}

async function watchLive(signal) {
  showNotice("starting");
  while (!signal.aborted) {
    try {
      // A server that comes back may have been upgraded, or given other settings.
      if (JSON.stringify(await getInfo()) !== JSON.stringify(state.info)) return location.reload();
      if (signal.aborted) return;
      for await (const [name, data] of liveEvents(signal, state.events[0]?.id)) {
        if (name === "result") await showResult(data, signal);
        else if (name === "event") noteEvent(data);
        else if (data.camera in SERVER_CAMERA && !signal.aborted) showNotice(SERVER_CAMERA[data.camera]);
      }
      throw new Error("the stream ended");
    } catch (error) {
      if (!signal.aborted) showFailure(error);
    }
    await sleep(RETRY_MS);
  }
}

// A large photo on a slow network may yet get through, so the page says that it is late and goes on waiting.
async function readPhoto(getFile, keep, signal, retry) {
  showNotice("working");
  const late = setTimeout(() => signal.aborted || showNotice("slow", "", retry), SILENCE_MS);
  try {
    const file = await getFile(signal);
    if (file.size > state.info.max_upload_bytes) throw new Refusal("tooLarge");
    const query = { picture: 1, keep: Number(keep), name: file.name ?? "camera" };
    await showResult(await detect(file, query, signal), signal);
  } finally {
    clearTimeout(late);
  }
}

function snapshot(longestSide) {
  const video = $("#video");
  const scale = Math.min(longestSide / Math.max(video.videoWidth, video.videoHeight), 1);
  const canvas = new OffscreenCanvas(Math.round(scale * video.videoWidth), Math.round(scale * video.videoHeight));
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.88 });
}

async function openCamera(signal) {
  if (!navigator.mediaDevices) throw new Refusal("insecure");
  const wanted = { facingMode: "environment", width: { ideal: 1440 }, height: { ideal: 1080 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wanted }).catch((error) => {
    throw new Refusal(OWN_CAMERA[error.name] ?? "cameraInUse", error.message);
  });
  const [track] = stream.getTracks();
  if (signal.aborted) track.stop();
  signal.throwIfAborted();
  signal.onabort = () => {
    track.stop();
    $("#video").hidden = $("#hold").hidden = true;
  };
  $("#video").srcObject = stream;
  $("#video").hidden = $("#hold").hidden = false;
  await $("#video").play();
  return track;
}

async function readFrame(signal) {
  const stale = setTimeout(() => signal.aborted || $("#stage").classList.add("stale"), STALE_MS);
  const request = new AbortController();
  const late = setTimeout(() => request.abort(), SILENCE_MS);
  try {
    await showResult(await detect(await snapshot(FRAME_SIDE), { keep: 0 }, request.signal), signal);
  } finally {
    [stale, late].forEach(clearTimeout);
  }
}

async function watchCamera(signal) {
  showNotice("starting");
  let track = await openCamera(signal);
  while (!signal.aborted) {
    const pause = sleep(FRAME_MS);
    try {
      if (track.readyState === "ended") {
        showNotice("cameraLost");
        track = await openCamera(signal).catch(() => sleep(RETRY_MS).then(() => track));
      } else if (!document.hidden) await readFrame(signal);
    } catch (error) {
      if (!signal.aborted) showFailure(error);
      await sleep(RETRY_MS);
    }
    await pause;
  }
}

export const startLive = () => start("live", watchLive);
export const startCamera = () => start("camera", watchCamera);
export const startDemo = () => start("demo", (signal, retry) => readPhoto(getDemo, false, signal, retry));
// The file is sent as it is, so that its position and its time reach the journal.
export const startPhoto = (file) => start("photo", (signal, retry) => readPhoto(() => file, true, signal, retry));
export const holdFrame = async () => startPhoto(await snapshot(Infinity));
