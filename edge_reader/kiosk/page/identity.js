// Gives each line a key that lasts from frame to frame, so that a picked line stays picked.
// The server's camera has tracks. The browser's camera sends separate pictures, which are matched here.

const MEMORY_MS = 5000;

let known = [];
let count = 0;

const centreOf = ({ quad }) => [0, 1].map((axis) => quad.reduce((sum, corner) => sum + corner[axis], 0) / 4);
const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);
const thicknessOf = ({ quad }) => Math.min(distance(quad[0], quad[1]), distance(quad[0], quad[3]));

// The same text is the same line wherever it has moved. In the same place, so is a text much like it.
function likeness(line, old) {
  const apart = distance(centreOf(line), centreOf(old)) / thicknessOf(old);
  if (line.text && line.text === old.text) return 1 + 1 / (1 + apart);
  const letters = [...(line.text ?? "")];
  const isAlike = !old.text || 2 * letters.filter((letter) => old.text.includes(letter)).length >= letters.length;
  return isAlike ? 1 - apart : 0;
}

export function forgetLines() {
  known = [];
}

export function giveKeys(lines) {
  const now = performance.now();
  const unmatched = new Set(known.filter((old) => now - old.seen < MEMORY_MS));
  const untracked = lines.filter((line) => line.track === undefined);
  const pairs = untracked.flatMap((line) => [...unmatched].map((old) => ({ line, old, like: likeness(line, old) })));
  for (const { line, old } of pairs.filter(({ like }) => like > 0).sort((a, b) => b.like - a.like)) {
    if (line.key === undefined && unmatched.delete(old)) line.key = old.key;
  }
  for (const line of lines) line.key ??= line.track === undefined ? `line-${count++}` : `track-${line.track}`;
  known = [...unmatched, ...untracked.map(({ key, quad, text }) => ({ key, quad, text, seen: now }))];
}
