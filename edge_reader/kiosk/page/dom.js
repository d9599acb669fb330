// Changes the page without disturbing it. Frames arrive several times a second, and an element that is
// rewritten or moved loses its selection, its focus and a tap that is under way.

export const $ = (selector, parent = document) => parent.querySelector(selector);
export const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];
export const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);

// Text from a sign or from the server is only ever set this way, and so stays text.
export function write(element, text = "", lang = undefined) {
  if (element.textContent !== text) element.textContent = text;
  if (lang !== undefined) element.lang = lang;
}

export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

export const byKey = (elements) => new Map([...elements].map((element) => [element.dataset.key, element]));

export function paint(canvas, image) {
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  canvas.getContext("2d").drawImage(image, 0, 0);
}

export function wipe(canvas) {
  canvas.width = canvas.height = 1;
}
