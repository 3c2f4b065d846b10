// The list of sequences: search, filter and sort.

import { catalogue, pair, trackerNamed } from "./catalogue.js";
import { $, element, offer, swatch } from "./page.js";
import { address, change, go, place } from "./place.js";

const ROWS_AT_A_TIME = 100;
const sequences = catalogue.sequences.map((sequence, index) => ({ ...sequence, index }));
const nearingEnd = new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && addRows());
let waiting = [];

const measureIndex = () => (place.measure < catalogue.measures.length ? place.measure : 0);
const measure = () => catalogue.measures[measureIndex()];
const score = (tracker, sequence) => tracker.scores[measureIndex()]?.[sequence.index] ?? null;
const merit = (value) => (value === null || measure().higherIsBetter ? value : -value);

/** The first tracker's score less the second's. */
function difference(sequence) {
  const [first, second] = pair().map((tracker) => score(tracker, sequence));
  return first == null || second == null ? null : first - second;
}

/** What the place sorts by. The worst comes first, since that is what the user looks for. */
function sortKey() {
  const tracker = place.sort.startsWith("score:") && trackerNamed(place.sort.slice("score:".length));
  if (tracker) return (sequence) => merit(score(tracker, sequence));
  if (place.sort === "loss") return (sequence) => merit(difference(sequence));
  return place.sort === "length" ? (sequence) => sequence.length : (sequence) => sequence.index;
}

/** The sequences that pass the search and the filter, in the chosen order. Those without a score come last. */
export function listed() {
  const words = place.search.toLowerCase().split(/\s+/), key = sortKey(), sign = place.reversed ? -1 : 1;
  return sequences
    .filter((one) => words.every((word) => `${one.name} ${one.prompt ?? ""}`.toLowerCase().includes(word)))
    .filter((one) => !place.attribute || one.attributes.includes(place.attribute))
    .map((one) => [key(one), one])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : sign * (a - b)))
    .map(([, one]) => one);
}

/** Show the list, scrolled down by so many pixels. */
export function showList(scroll) {
  const attributes = [...new Set(sequences.flatMap((one) => one.attributes))].sort();
  offer($("#attribute"), [["", "All attributes"], ...attributes.map((name) => [name, name])], place.attribute);
  offer($("#measure"), catalogue.measures.map((one, index) => [index, one.label]), measureIndex());
  $("#attribute").hidden = !attributes.length;
  $("#measure").hidden = !measure();
  $("#search").value = place.search;
  $("#sort-by-loss").ariaPressed = place.sort === "loss";
  $("#list thead").replaceChildren(...headRows());
  waiting = listed();
  $("#count").textContent = `${waiting.length} of ${sequences.length} sequences`;
  $("#list tbody").replaceChildren();
  const table = $("#list .table");
  do addRows();
  while (waiting.length && table.scrollHeight < scroll + table.clientHeight);
  table.scrollTop = scroll;
}

const scoredTrackers = () => (measure() ? catalogue.trackers : []);
const showsDifference = () => Boolean(measure()) && pair().length > 0;

function headRows() {
  const heading = (sort, ...label) => {
    const sorted = place.sort === sort;
    const button = element("button", { onclick: () => change({ sort, reversed: sorted && !place.reversed }) }, ...label);
    return element("th", sorted ? { ariaSort: place.reversed ? "descending" : "ascending" } : {}, button);
  };
  const headings = element(
    "tr", {}, heading("", "Sequence"), heading("length", "Frames"),
    ...(showsDifference() ? [heading("loss", "Difference")] : []),
    ...scoredTrackers().map((one) => heading(`score:${one.name}`, swatch(one), one.label)),
    element("th"),
  );
  const overall = ["Whole dataset", "", ...(showsDifference() ? [""] : []), ...scoredTrackers().map((one) => one.overall[measureIndex()]), ""];
  return measure() ? [headings, element("tr", { className: "muted" }, ...overall.map((text) => element("td", {}, text)))] : [headings];
}

/** Rows are made as they come into view, so thousands of sequences cost no more than a few. */
function addRows() {
  nearingEnd.disconnect();
  const rows = waiting.splice(0, ROWS_AT_A_TIME).map(row);
  $("#list tbody").append(...rows);
  if (waiting.length) nearingEnd.observe(rows.at(-1));
}

function row(sequence) {
  const opened = { sequence: sequence.name, frame: 0, run: "" };
  const merits = scoredTrackers().map((one) => merit(score(one, sequence)) ?? -Infinity);
  const best = Math.min(...merits) < Math.max(...merits) ? Math.max(...merits) : null;
  const cells = scoredTrackers().map((tracker, index) => {
    const fault = tracker.faults[sequence.index];
    if (fault) return element("td", { className: "fault", title: fault }, "no score");
    return element("td", { className: merits[index] === best ? "best" : "" }, number(score(tracker, sequence)));
  });
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the link opens in a new tab
    event.preventDefault();
    go(opened);
  };
  return element(
    "tr", { onclick },
    element("td", {}, element("a", { href: address(opened) }, sequence.name)),
    element("td", {}, sequence.length),
    ...(showsDifference() ? [element("td", {}, number(difference(sequence), "+"))] : []),
    ...cells,
    element("td", { className: "words" }, sequence.prompt ?? sequence.attributes.join(", ")),
  );
}

function number(value, plus = "") {
  if (value === null) return "–";
  const digits = Math.abs(value).toFixed(measure().digits);
  return (Number(digits) === 0 ? "" : value < 0 ? "−" : plus) + digits;
}

for (const kind of ["problems", "notes"]) {
  const texts = catalogue[kind];
  $(`#${kind}`).hidden = !texts.length;
  $(`#${kind} summary`).textContent = `${texts.length} ${texts.length > 1 ? kind : kind.slice(0, -1)}`;
  $(`#${kind} ul`).append(...texts.map((text) => element("li", {}, text)));
}
$("#search").oninput = (event) => change({ search: event.target.value });
$("#attribute").onchange = (event) => change({ attribute: event.target.value });
$("#measure").onchange = (event) => change({ measure: Number(event.target.value) });
$("#sort-by-loss").onclick = () => change({ sort: "loss", reversed: false });
