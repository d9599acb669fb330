// Talks to the server. A refusal becomes a Refusal, which names the notice to show.

export const SILENCE_MS = 10_000; // A live stream speaks at least every two seconds.
const IS_OWN_DEVICE = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
const NOTICES = {
  401: IS_OWN_DEVICE ? "needsToken" : "locked",
  403: "failed",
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
  // Neither a proxy nor a crash answers in JSON. Of those, 413 and 500 mean what ours do, and anything else
  // that the server is out of reach.
  const { error } = await reply.json().catch(() => ({}));
  const notice = error || [413, 500].includes(reply.status) ? NOTICES[reply.status] : undefined;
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

// Yields [name, data], with every event after the one of the id `after`. EventSource would not do: it queues
// what a slow page has not drawn, and it never notices a connection that has gone silent.
export async function* liveEvents(signal, after = 0) {
  const link = new AbortController();
  const hangUp = () => link.abort();
  let timer = setTimeout(hangUp, SILENCE_MS);
  signal.addEventListener("abort", hangUp);
  try {
    const reply = await ask("v1/live?picture=1&crops=1", { signal: link.signal, headers: { "Last-Event-ID": after } });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read; !(read = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = setTimeout(hangUp, SILENCE_MS);
      const parts = (rest + read.value).split("\n\n");
      rest = parts.pop();
      const events = parts.map((part) => part.match(/^event: (\w+)\ndata: ([^\n]*)(?:\nid: (\d+))?$/)).filter(Boolean);
      // Only the newest result is worth drawing, and a status before it is out of date.
      const newest = events.findLastIndex(([, name]) => name === "result");
      for (const [index, [, name, data, id]] of events.entries()) {
        if (id) yield [name, { ...JSON.parse(data), id }];
        else if (index >= newest) yield [name, JSON.parse(data)];
      }
    }
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}
