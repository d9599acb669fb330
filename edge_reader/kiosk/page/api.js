// Talks to the server. Every failure becomes a Trouble, which names the notice to show.

const SILENCE_MS = 10_000; // The server speaks at least every two seconds.
const NOTICES = { 400: "badPicture", 401: "locked", 413: "tooLarge", 422: "badPicture", 503: "busy" };

export class Trouble extends Error {
  constructor(notice, detail = "") {
    super(detail);
    this.notice = notice;
  }
}

async function ask(path, options) {
  const reply = await fetch(path, options);
  if (reply.ok) return reply;
  const { error } = await reply.json();
  throw new Trouble(NOTICES[reply.status] ?? "unsent", reply.status === 401 ? "" : error);
}

export async function getInfo() {
  return (await ask("v1/info", { signal: AbortSignal.timeout(SILENCE_MS) })).json();
}

export async function getDemo(signal) {
  return (await ask("demo.jpg", { signal })).blob();
}

export async function detect(body, query, signal) {
  const path = `v1/detect?${new URLSearchParams({ crops: 1, ...query })}`;
  return (await ask(path, { method: "POST", body, signal })).json();
}

// Yields [name, data]. EventSource would not do: it queues what a slow page has not drawn, and it never
// notices a connection that has gone silent.
export async function* liveEvents(signal) {
  const link = new AbortController();
  const hangUp = () => link.abort();
  let timer = setTimeout(hangUp, SILENCE_MS);
  signal.addEventListener("abort", hangUp);
  try {
    const reply = await ask("v1/live?picture=1&crops=1", { signal: link.signal });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read; !(read = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = setTimeout(hangUp, SILENCE_MS);
      const events = (rest + read.value).split("\n\n");
      rest = events.pop();
      const newest = events.at(-1)?.match(/^event: (\w+)\ndata: ([^\n]*)$/);
      if (newest) yield [newest[1], JSON.parse(newest[2])];
    }
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}
