// Talks to the server. A refusal becomes a Refusal, which names the notice to show.

export const SILENCE_MS = 10_000; // A live stream speaks at least every two seconds.
const IS_OWN_DEVICE = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
const NOTICES = {
  401: IS_OWN_DEVICE ? "needsToken" : "locked",
  413: "tooLarge",
  422: "badPicture",
  500: "failed",
  503: "busy",
};

export class Refusal extends Error {
  constructor(notice, detail = "") {
    super(detail);
    this.notice = notice;
  }
}

async function ask(path, options) {
  const reply = await fetch(path, options);
  if (reply.ok) return reply;
  // A proxy answers in HTML. Its 413 means what ours does, and anything else that it cannot reach us.
  const { error } = await reply.json().catch(() => ({}));
  const notice = error || reply.status === 413 ? NOTICES[reply.status] : undefined;
  throw notice ? new Refusal(notice, error) : new Error(error ?? reply.statusText);
}

export async function getInfo() {
  return (await ask("v1/info", { signal: AbortSignal.timeout(SILENCE_MS) })).json();
}

export async function getDemo(signal) {
  return (await ask("sample.jpg", { signal })).blob();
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
