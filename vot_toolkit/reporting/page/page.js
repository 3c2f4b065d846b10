// Names come from users, so they enter the page only as text nodes and attribute values.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent), strips = JSON.parse($("strips").textContent);
const NO_OVERLAP = 255, FULL_OVERLAP = 250, FAILURES_AT_ONCE = 20;
const VERDICTS = { "+": ["better", "▲"], "-": ["worse", "▼"], "=": ["level", "≈"] };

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

function numberText(value, measure, signed = false) {
  if (value == null) return "–";
  const digits = { minimumFractionDigits: measure.decimals, maximumFractionDigits: measure.decimals };
  measure.format ??= new Intl.NumberFormat("en", { ...digits, useGrouping: false, roundingMode: "halfEven" });
  return (value < 0 ? "−" : signed && value > 0 ? "+" : "") + measure.format.format(Math.abs(value) * measure.factor);
}

const numberCell = (value, measure) => html("td", { "data-v": value }, numberText(value, measure));
const counted = (count, one, several = `${one}s`) => `${count} ${count === 1 ? one : several}`;

function setTable(table, headings, rows) {
  const cells = headings.map((text) => html("th", { scope: "col" }, html("button", {}, text)));
  table.replaceChildren(html("thead", {}, html("tr", {}, ...cells)), html("tbody", {}, ...rows));
}

// One sequence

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

function showSequence() {
  const sequence = data.sequences[$("sequence").selectedIndex];
  const rows = sequence.lanes.map(([scores, packed, runs], own) => {
    const tracker = data.trackers[own], cells = scores.map((value, m) => numberCell(value, data.measures[m]));
    const lane = laneCell(sequence, tracker, packed, [...new Set(Object.values(runs).flat())].sort((a, b) => a - b));
    return html("tr", { class: tracker.own ? "own" : null }, rowHead(marker(tracker), tracker.label), lane, ...cells);
  });
  const headings = ["Tracker", `Overlap, frames 0–${sequence.length - 1}`, ...data.measures.map((m) => m.label)];
  setTable($("table-sequence"), headings, rows);
  $("table-sequence").rows[0].cells[1].className = "lane";
}

function chooseSequence(index) {
  $("sequence").selectedIndex = (index + data.sequences.length) % data.sequences.length;
  showSequence();
  keepChoices();
}

// Two trackers

// The pair's overall difference and verdicts in a measure. The data has each pair once, so it may be turned round.
function pairIn(first, second, m) {
  const found = data.pairs[`${Math.min(first, second)}/${Math.max(first, second)}`]?.[m];
  if (!found) return { attributes: [] };
  const turned = first > second, [gap, low, high, detectable, overall, attributes] = found;
  const value = (number) => (turned && number != null ? -number : number);
  const verdict = (code) => VERDICTS[turned ? { "+": "-", "-": "+" }[code] ?? code : code];
  const bounds = low == null ? null : (turned ? [high, low] : [low, high]).map(value);
  return { gap: value(gap), bounds, detectable, verdict: verdict(overall), attributes: [...attributes].map(verdict) };
}

// Cells sort by the gain, so that the first click puts wins first whichever way the measure is better.
function differenceCell(gap, measure, [kind, sign] = [], small = "") {
  const gain = gap == null ? null : gap * measure.direction, text = numberText(gap, measure, true);
  return html("td", { "data-v": gain, class: kind }, sign ? `${text} ${sign} ` : `${text} `, html("small", {}, small));
}

function showOverall(first, second, labels) {
  const rows = data.measures.flatMap((measure, m) => {
    if (!measure.headline) return [];
    const { gap, bounds, detectable, verdict } = pairIn(first, second, m);
    const interval = bounds ? `[${bounds.map((bound) => numberText(bound, measure, true)).join(", ")}]` : "";
    const cells = [differenceCell(gap, measure, verdict, interval), numberCell(detectable, measure)];
    return [html("tr", {}, rowHead(measure.label), ...cells)];
  });
  setTable($("table-pair-overall"), ["Measure", "Difference", "Detectable"], rows);
  const roles = [first, second].map((index) => data.trackers[index].role).sort().join();
  const family = roles === "baseline,variant" ? "variants compared with the baseline" : "pairs";
  const judged = data.measures.some((_, m) => pairIn(first, second, m).verdict);
  const correction = judged ? ` Verdicts are corrected for the number of ${family}.` : "";
  $("pair-family").textContent = `${labels[0]} minus ${labels[1]}.${correction}`;
}

function showPair() {
  const [first, second, m] = ["first", "second", "measure"].map((id) => $(id).selectedIndex);
  const measure = data.measures[m], labels = [first, second].map((index) => data.trackers[index].label);
  const scored = (a, b) => ({ cells: [a, b].map((x) => numberCell(x, measure)), gap: a == null || b == null ? null : a - b });
  const headings = labels.map((label) => (label.length > 20 ? `${label.slice(0, 7)}…${label.slice(-11)}` : label));
  showOverall(first, second, labels);

  const outcomes = { win: 0, loss: 0, tie: 0 };
  const sequences = data.sequences.map(({ name, lanes }, index) => ({ name, index, ...scored(lanes[first][0][m], lanes[second][0][m]) }));
  const rows = sequences.sort((p, q) => Math.abs(q.gap) - Math.abs(p.gap)).map(({ index, name, cells, gap }) => {
    const link = html("a", { href: "#one-sequence" }, name);
    link.addEventListener("click", () => chooseSequence(index));
    const outcome = gap == null ? "" : ["loss", "tie", "win"][Math.sign(gap) * measure.direction + 1];
    if (outcome) outcomes[outcome]++;
    return html("tr", {}, rowHead(link), ...cells, differenceCell(gap, measure, [outcome], outcome));
  });
  setTable($("table-pair"), ["Sequence", ...headings, "Difference"], rows);
  const tally = `${counted(outcomes.win, "win")}, ${counted(outcomes.loss, "loss", "losses")} and ${counted(outcomes.tie, "tie")}`;
  $("pair-tally").textContent = `${labels[0]} has ${tally} against ${labels[1]}.`;

  const verdicts = pairIn(first, second, m).attributes;
  const attributes = data.attributes.map(({ name, videos, scores }, index) => {
    const { cells, gap } = scored(scores[first][m], scores[second][m]);
    return html("tr", {}, rowHead(`${name.replaceAll("_", " ")} (${videos})`), ...cells, differenceCell(gap, measure, verdicts[index]));
  });
  if (attributes.length) setTable($("table-pair-attributes"), ["Attribute (videos)", ...headings, "Difference"], attributes);
}

// Failures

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
    return html("div", {}, picture, html("p", { class: "caption" }, `Frame ${tile.frame}, ${tile.caption}`));
  });
  return html("div", { class: "strip" }, ...tiles);
}

function failureItem({ s, t, run, frame }) {
  const tracker = data.trackers[t], sequence = data.sequences[s], strip = strips[`${s}/${t}/${run}/${frame}`];
  const repeated = Object.keys(sequence.lanes[t][2]).join() !== "1";
  const which = data.anchored ? `, from the anchor on frame ${run}` : repeated ? `, repetition ${run}` : "";
  const title = `${tracker.label} on ${sequence.name}, frame ${frame}${which}`;
  const item = html("details", { class: "failure" }, html("summary", {}, marker(tracker), title));
  const elsewhere = `No pictures here. vot-run render shows this frame, with --frames ${frame} --run ${run}.`;
  const note = strip?.note ?? (sequence.framed ? elsewhere : "This sequence has annotations but no frames.");
  const fill = () => item.append(strip?.tiles ? stripOf(strip, tracker) : "", html("p", { class: "caption note" }, note));
  item.addEventListener("toggle", fill, { once: true });
  return item;
}

function showFailures(more = false) {
  const [tracker, sequence] = ["failed-tracker", "failed-sequence"].map((id) => $(id).selectedIndex - 1);
  const chosen = [], list = $("failure-list");
  data.sequences.forEach(({ lanes }, s) => lanes.forEach(([, , runs], t) => {
    if ((tracker >= 0 && t !== tracker) || (sequence >= 0 && s !== sequence)) return;
    for (const [run, frames] of Object.entries(runs)) for (const frame of frames) chosen.push({ s, t, run, frame });
  }));
  if (!more) list.replaceChildren();
  list.append(...chosen.slice(list.children.length, list.children.length + FAILURES_AT_ONCE).map(failureItem));
  if (!more && chosen.length) list.firstChild.open = true;
  const shown = chosen.filter(({ s, t, run, frame }) => strips[`${s}/${t}/${run}/${frame}`]?.tiles).length;
  $("failure-count").textContent = counted(chosen.length, "failure") + (shown < chosen.length ? `, ${shown} with pictures` : "");
  $("more").hidden = list.children.length === chosen.length;
}

// The choices live in the history entry, and the views are drawn from them. A browser's own restoring of
// selectors, after Back or a reload, would put one sequence's name over another's numbers; it is switched off.

function keepChoices() {
  history.replaceState(Object.fromEntries([...document.querySelectorAll("select")].map((one) => [one.id, one.value])), "");
}

function setChoices(id, texts, opening, show) {
  $(id).append(...texts.map((text) => html("option", { value: text }, text)));
  const kept = texts.indexOf(history.state?.[id]);
  $(id).selectedIndex = kept < 0 ? opening : kept;
  $(id).addEventListener("change", () => (show(), keepChoices()));
}

const labels = data.trackers.map((tracker) => tracker.label), names = data.sequences.map((sequence) => sequence.name);
window.addEventListener("hashchange", keepChoices);
setChoices("sequence", names, names.indexOf(data.opening_sequence), showSequence);
$("previous").addEventListener("click", () => chooseSequence($("sequence").selectedIndex - 1));
$("next").addEventListener("click", () => chooseSequence($("sequence").selectedIndex + 1));
showSequence();
if ($("table-pair")) {
  setChoices("first", labels, data.opening_pair[0], showPair);
  setChoices("second", labels, data.opening_pair[1], showPair);
  setChoices("measure", data.measures.map((measure) => measure.label), 0, showPair);
  showPair();
}
if (data.framed) {
  setChoices("failed-tracker", ["All", ...labels], 0, showFailures);
  setChoices("failed-sequence", ["All", ...names], 0, showFailures);
  $("more").addEventListener("click", () => showFailures(true));
  showFailures();
}
