// Where the user is. The address holds all of it, so reload, Back and a copied link keep the place.

const DEFAULTS = {
  sequence: "", frame: 0, run: "", zoom: 1, truth: true, allTargets: true, first: "", second: "",
  search: "", attribute: "", measure: 0, sort: "", reversed: false,
};
const WRITING_INTERVAL = 350; // milliseconds; Safari refuses more than 100 changes in 30 s

/** The keys of DEFAULTS, and `trackers`: the names of those that are on, or null for the usual ones. */
export const place = {};
let listener, timer, written = -Infinity;

/** Call back now, and whenever the place changes other than by `note`. */
export function follow(callback) {
  listener = callback;
  addEventListener("popstate", read);
  read();
}

export function address(changes = {}) {
  const wanted = { ...place, ...changes }, parameters = new URLSearchParams();
  for (const [key, usual] of Object.entries(DEFAULTS)) if (wanted[key] !== usual) parameters.set(key, wanted[key]);
  for (const name of wanted.trackers?.length === 0 ? [""] : wanted.trackers ?? []) parameters.append("tracker", name);
  return `#${parameters}`;
}

/** Go to a new place, from which Back returns. */
export function go(changes) {
  write();
  Object.assign(place, changes);
  history.pushState(null, "", address());
  listener();
}

/** Alter the present place. */
export function change(changes) {
  note(changes);
  listener();
}

/** Record what the page shows already. */
export function note(changes) {
  Object.assign(place, changes);
  const wait = written + WRITING_INTERVAL - performance.now();
  if (wait <= 0) write();
  else timer ??= setTimeout(write, wait);
}

function write() {
  cancelWriting();
  written = performance.now();
  history.replaceState(null, "", address());
}

function cancelWriting() {
  clearTimeout(timer);
  timer = undefined;
}

function read() {
  cancelWriting();
  const parameters = new URLSearchParams(location.hash.slice(1));
  const parse = { string: String, number: (text) => Math.max(parseInt(text) || 0, 0), boolean: (text) => text === "true" };
  for (const [key, usual] of Object.entries(DEFAULTS)) {
    place[key] = parameters.has(key) ? parse[typeof usual](parameters.get(key)) : usual;
  }
  place.trackers = parameters.has("tracker") ? parameters.getAll("tracker") : null;
  listener();
}
