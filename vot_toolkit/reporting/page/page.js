"use strict";
// Names come from users, so they enter the page only as text nodes and attribute values.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent), strips = JSON.parse($("strips").textContent);
const NO_OVERLAP = 255, FULL_OVERLAP = 250, FAILURES_AT_ONCE = 20;

function filled(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) if (value != null) element.setAttribute(key, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(document.querySelector("svg").namespaceURI, tag), attributes, children);

const marker = (tracker) =>
  svg("svg", { class: "marker", viewBox: "-6 -6 12 12" }, svg("path", { d: tracker.shape, fill: tracker.colour }));
const rowHead = (...content) => html("th", { scope: "row" }, html("span", {}, ...content));

function numberCell(value, measure, sign = "") {
  const text = value == null ? "–" : (value > 0 ? sign : "") + value.toFixed(measure.digits).replace("-", "−");
  return html("td", { "data-v": value }, text);
}

function setTable(table, headings, rows) {
  const cells = headings.map((text) => html("th", { scope: "col" }, html("button", {}, text)));
  table.replaceChildren(html("thead", {}, html("tr", {}, ...cells)), html("tbody", {}, ...rows));
}

function setChoices(select, texts, onChange) {
  select.append(...texts.map((text) => html("option", {}, text)));
  select.addEventListener("change", onChange);
}

// The first click puts the best first, the second the worst. Cells without a value stay last.
function sortBy(heading) {
  const table = heading.closest("table"), column = heading.cellIndex, order = heading.getAttribute("aria-sort");
  const ascending = order ? order === "descending" : column === 0 || heading.textContent.endsWith("↓");
  const key = (row) => (column === 0 ? row.cells[0].textContent : row.cells[column].dataset.v);
  const compare = column === 0 ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const a = key(first), b = key(second);
    return a == null || b == null ? (a == null) - (b == null) : compare(a, b) * (ascending ? 1 : -1);
  });
  table.tBodies[0].append(...rows);
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function laneCell(sequence, tracker, packed, failures) {
  const bytes = [...atob(packed)].map((character) => character.charCodeAt(0));
  const step = Math.ceil(sequence.length / bytes.length);
  const heights = bytes.map((value) => (value === NO_OVERLAP ? FULL_OVERLAP : FULL_OVERLAP - value));
  const area = heights.map((y, bin) => `V${y}H${Math.min((bin + 1) * step, sequence.length)}`).join("");
  const marks = failures.map((frame) => `M${frame + 0.5} 0V${FULL_OVERLAP}`).join("");
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${sequence.length} ${FULL_OVERLAP}`, preserveAspectRatio: "none" },
    svg("title", {}, failures.length ? `Failures on frames ${failures.join(", ")}` : tracker.label),
    svg("path", { d: `M0 ${FULL_OVERLAP}${area}V${FULL_OVERLAP}Z`, fill: tracker.colour, opacity: 0.65 }),
    svg("path", { d: marks, stroke: "#1a1a1a", "stroke-width": 1.5 }),
  );
  const known = bytes.filter((value) => value !== NO_OVERLAP);
  return html("td", { class: "lane", "data-v": known.reduce((sum, value) => sum + value / known.length, 0) }, picture);
}

function showSequence(index = $("sequence").selectedIndex) {
  $("sequence").selectedIndex = index = (index + data.sequences.length) % data.sequences.length;
  const sequence = data.sequences[index];
  const rows = sequence.lanes.map(([scores, packed, failures], own) => {
    const tracker = data.trackers[own], cells = scores.map((value, m) => numberCell(value, data.measures[m]));
    const lane = laneCell(sequence, tracker, packed, failures);
    return html("tr", { class: tracker.own ? "own" : null }, rowHead(marker(tracker), tracker.label), lane, ...cells);
  });
  const headings = ["Tracker", `Overlap, frames 0–${sequence.length - 1}`, ...data.measures.map((m) => m.label)];
  setTable($("table-sequence"), headings, rows);
  $("table-sequence").rows[0].cells[1].className = "lane";
}

function showPair() {
  const [first, second, m] = ["first", "second", "measure"].map((id) => $(id).selectedIndex);
  const measure = data.measures[m];
  const pairs = data.sequences.map((sequence, index) => {
    const a = sequence.lanes[first][0][m], b = sequence.lanes[second][0][m];
    return { index, name: sequence.name, a, b, gap: a == null || b == null ? null : a - b };
  });
  const rows = pairs.sort((p, q) => Math.abs(q.gap) - Math.abs(p.gap)).map(({ index, name, a, b, gap }) => {
    const link = html("a", { href: "#one-sequence" }, name);
    link.addEventListener("click", () => showSequence(index));
    return html("tr", {}, rowHead(link), numberCell(a, measure), numberCell(b, measure), numberCell(gap, measure, "+"));
  });
  setTable($("table-pair"), ["Sequence", data.trackers[first].label, data.trackers[second].label, "Difference"], rows);
}

function stripOf(strip, tracker) {
  const [width, height] = data.tile;
  const outline = (d, stroke, halo, dashes) => [
    svg("path", { d, stroke: halo, "stroke-width": 4, opacity: 0.45, "stroke-dasharray": dashes }),
    svg("path", { d, stroke, "stroke-width": 2.2, "stroke-dasharray": dashes }),
  ];
  const tiles = strip.tiles.map((tile, index) => {
    const last = index === strip.tiles.length - 1;
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      svg("image", { href: strip.image, x: -index * width, width: width * strip.tiles.length, height }),
      ...outline(tile.truth, "#fff", "#000"),
      ...outline(tile.predicted, tracker.colour, tracker.halo, last && strip.stale ? "6 5" : null),
    );
    const outcome = last ? ", failure" : tile.overlap == null ? "" : `, overlap ${tile.overlap.toFixed(2)}`;
    return html("div", {}, picture, html("p", { class: "caption" }, `Frame ${tile.frame}${outcome}`));
  });
  return html("div", { class: "strip" }, ...tiles);
}

function failureItem([s, t, frame]) {
  const tracker = data.trackers[t], strip = strips[`${s}/${t}/${frame}`];
  const title = `${tracker.label} on ${data.sequences[s].name}, frame ${frame}`;
  const item = html("details", { class: "failure" }, html("summary", {}, marker(tracker), title));
  const absent = () => strip?.error ?? `No pictures here. vot-run render with --frames ${frame} shows this frame.`;
  const fill = () => item.append(strip?.tiles ? stripOf(strip, tracker) : html("p", { class: "caption" }, absent()));
  item.addEventListener("toggle", fill, { once: true });
  return item;
}

function showFailures(more = false) {
  const [tracker, sequence] = ["failed-tracker", "failed-sequence"].map((id) => $(id).selectedIndex - 1);
  const chosen = data.failures.filter(([s, t]) => (tracker < 0 || t === tracker) && (sequence < 0 || s === sequence));
  const list = $("failure-list");
  if (!more) list.replaceChildren();
  list.append(...chosen.slice(list.children.length, list.children.length + FAILURES_AT_ONCE).map(failureItem));
  if (!more && chosen.length) list.firstChild.open = true;
  $("failure-count").textContent = `${chosen.length} failure${chosen.length === 1 ? "" : "s"}`;
  $("more").hidden = list.children.length === chosen.length;
}

const labels = data.trackers.map((tracker) => tracker.label), names = data.sequences.map((sequence) => sequence.name);
document.addEventListener("click", (event) => {
  const heading = event.target.closest(".sortable thead th");
  if (heading) sortBy(heading);
});
setChoices($("sequence"), names, () => showSequence());
$("previous").addEventListener("click", () => showSequence($("sequence").selectedIndex - 1));
$("next").addEventListener("click", () => showSequence($("sequence").selectedIndex + 1));
showSequence(names.indexOf(data.opening_sequence));
if ($("table-pair")) {
  setChoices($("first"), labels, showPair);
  setChoices($("second"), labels, showPair);
  setChoices($("measure"), data.measures.map((measure) => measure.label), showPair);
  $("second").selectedIndex = 1;
  showPair();
}
if (data.framed) {
  setChoices($("failed-tracker"), ["All", ...labels], () => showFailures());
  setChoices($("failed-sequence"), ["All", ...names], () => showFailures());
  $("more").addEventListener("click", () => showFailures(true));
  showFailures();
}
