// What the page does. One mode runs at a time, and starting another aborts its signal.

import { Trouble, detect, getDemo, getInfo, liveEvents } from "./api.js";
import { $, showInfo, showLanguage, showMode, showNotice, showResult } from "./view.js";
import { WORDS } from "./words.js";

const RETRY_MS = 1500;
const IDLE_MS = 90_000; // Then a kiosk forgets its last visitor's photo and language.
const FRAME_MS = 150;
const FRAME_SIDE = 960;
const CAMERA_NOTICES = { starting: "starting", lost: "cameraLost", ended: "ended" };

let info = null;
let running = new AbortController();
let idleTimer = null;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function showTrouble(error, otherwise) {
  if (error instanceof Trouble) showNotice(error.notice, error.message);
  else showNotice(otherwise);
}

async function start(mode, run) {
  running.abort();
  const { signal } = (running = new AbortController());
  showMode(mode);
  try {
    await run(signal);
  } catch (error) {
    if (!signal.aborted) showTrouble(error, "unsent");
  }
}

async function watchLive(signal) {
  showNotice("starting");
  while (!signal.aborted) {
    try {
      // A server that comes back may have been upgraded, or given other settings.
      if (JSON.stringify(await getInfo()) !== JSON.stringify(info)) return location.reload();
      if (signal.aborted) return;
      for await (const [name, data] of liveEvents(signal)) {
        if (name === "result") await showResult(data, signal);
        else if (data.camera in CAMERA_NOTICES && !signal.aborted) showNotice(CAMERA_NOTICES[data.camera]);
      }
      throw new Error("the stream ended");
    } catch (error) {
      if (!signal.aborted) showTrouble(error, "offline");
    }
    await sleep(RETRY_MS);
  }
}

async function showPhoto(blob, keep, signal) {
  showNotice("working");
  if (blob.size > info.max_upload_bytes) throw new Trouble("tooLarge");
  const query = { picture: 1, keep: Number(keep), name: blob.name ?? "camera" };
  await showResult(await detect(blob, query, signal), signal);
}

function snapshot(video, longestSide) {
  const scale = Math.min(longestSide / Math.max(video.videoWidth, video.videoHeight), 1);
  const canvas = new OffscreenCanvas(Math.round(scale * video.videoWidth), Math.round(scale * video.videoHeight));
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.88 });
}

async function openCamera(signal) {
  const wanted = { facingMode: "environment", width: { ideal: 1440 }, height: { ideal: 1080 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wanted }).catch(() => {
    throw new Trouble("noCamera");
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

async function watchCamera(signal) {
  if (!navigator.mediaDevices) throw new Trouble("insecure");
  showNotice("starting");
  let track = await openCamera(signal);
  while (!signal.aborted) {
    const pause = sleep(FRAME_MS);
    try {
      if (track.readyState === "ended") {
        showNotice("cameraLost");
        track = await openCamera(signal);
      }
      if (!document.hidden) {
        await showResult(await detect(await snapshot($("#video"), FRAME_SIDE), { keep: 0 }, signal), signal);
      }
    } catch (error) {
      if (!signal.aborted && error.notice !== "noCamera") showTrouble(error, "offline");
      await sleep(RETRY_MS);
    }
    await pause;
  }
}

function startPhoto(file) {
  if (file) start("photo", (signal) => showPhoto(file, true, signal));
}

function goHome() {
  const spoken = navigator.languages.map((tag) => tag.split("-")[0]).find((language) => language in WORDS);
  showLanguage(info?.language ?? spoken ?? "en");
  $("#invitation").close();
  if (info && $("#live").ariaPressed !== "true") $(info.live ? "#live" : "#demo").click();
}

function noteActivity() {
  clearTimeout(idleTimer);
  if (info.live && info.own_screen) idleTimer = setTimeout(goHome, IDLE_MS);
}

function listen() {
  $("#live").onclick = () => start("live", watchLive);
  $("#camera").onclick = () => start("camera", watchCamera);
  $("#demo").onclick = () => start("demo", async (signal) => showPhoto(await getDemo(signal), false, signal));
  $("#hold").onclick = async () => startPhoto(await snapshot($("#video"), Infinity));
  $("#photo").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    startPhoto(target.files[0]);
    target.value = "";
  };
  $("#phone").onclick = () => {
    $("#invitation img").src = `v1/qr.svg?${Date.now()}`;
    $("#invitation").showModal();
  };
  document.onpointerdown = document.onkeydown = noteActivity;
  if (info.live && info.own_screen && !info.uploads) {
    // A screen in public must offer no way to a dialog that shows the device's files.
    $("#camera").hidden = $("#photo").hidden = true;
    document.oncontextmenu = (event) => event.preventDefault();
    return;
  }
  document.onpaste = (event) => startPhoto(event.clipboardData.files[0]);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    startPhoto(event.dataTransfer.files[0]);
  };
}

for (const button of $("#languages").children) button.onclick = () => showLanguage(button.lang);
goHome();
while (info === null) {
  try {
    info = await getInfo();
  } catch (error) {
    showTrouble(error, "offline");
    await sleep(RETRY_MS);
  }
}
showInfo(info);
listen();
goHome();
