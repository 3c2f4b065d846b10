// What all parts of the page share: elements, requests and errors.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

/** Make an element. Texts become text nodes, so no name or prompt is ever read as HTML. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fill a select from [value, label] pairs. */
export function offer(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  select.value = chosen;
}

export function swatch(tracker) {
  const line = element("span", { className: tracker.name === null ? "swatch truth" : "swatch" });
  line.style.borderTopColor = tracker.colour;
  line.style.borderTopStyle = { "-": "solid", ":": "dotted" }[tracker.dashes] ?? "dashed";
  return line;
}

/** Give a canvas one pixel for each of the screen's, and return its context. */
export function fitted(canvas, options) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.getContext("2d", options);
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Ask the server. A refusal is thrown with the server's own words. */
export async function request(route, query = {}) {
  const response = await fetch(`${route}?${new URLSearchParams({ q: JSON.stringify(query) })}`).catch(() => {
    const error = new Error("The viewer does not answer. It was stopped, or the tunnel to it has closed.");
    throw Object.assign(error, { unanswered: true });
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const requestJson = async (route, query) => (await request(route, query)).json();

export function showError(error) {
  $("#error").hidden = !error;
  $("#error").textContent = error?.message ?? "";
}
