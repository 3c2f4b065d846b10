// The panel beside the picture: a switch for each tracker, with its overlap and confidence on the frame.

import { catalogue, shownTrackers, TRUTH } from "./catalogue.js";
import { $, element, swatch } from "./page.js";
import { change, place } from "./place.js";

const rows = new Map([TRUTH, ...catalogue.trackers].map((tracker) => [tracker, makeRow(tracker)]));

function makeRow(tracker) {
  const box = element("input", { type: "checkbox", onchange: () => toggleSwitch(tracker) });
  const [overlap, confidence] = [element("td"), element("td")], message = element("td", { className: "problem", colSpan: 3 });
  const name = element("th", { scope: "row" }, element("label", {}, box, swatch(tracker), tracker.label));
  $("#switches").append(element("tr", {}, name, overlap, confidence), element("tr", { hidden: true }, message));
  return { box, overlap, confidence, message };
}

export function toggleSwitch(tracker) {
  if (tracker === TRUTH) return change({ truth: !place.truth });
  const shown = shownTrackers(), wanted = shown.includes(tracker) ? shown.filter((one) => one !== tracker) : [...shown, tracker];
  change({ trackers: wanted.map((one) => one.name) });
}

export function showSwitches(scene) {
  for (const [tracker, { box, overlap, confidence, message }] of rows) {
    box.checked = tracker === TRUTH ? place.truth : scene.trackers.includes(tracker);
    overlap.textContent = confidence.textContent = "";
    message.textContent = scene.tracks[scene.trackers.indexOf(tracker)]?.message ?? "";
    message.parentElement.hidden = !message.textContent;
  }
}

export function showStates(scene, frame, states) {
  const within = (spans) => spans.some(([first, last]) => first <= frame && frame <= last);
  rows.get(TRUTH).overlap.textContent = within(scene.absent) ? "absent" : within(scene.unknown) ? "unknown" : "";
  scene.trackers.forEach((tracker, index) => {
    const { overlap, confidence } = rows.get(tracker), { overlaps, failures } = scene.tracks[index], state = states[index];
    overlap.textContent = state.word || (overlaps[frame] >= 0 ? (overlaps[frame] / 1000).toFixed(3) : "–");
    overlap.className = failures.includes(frame) ? "failed" : "";
    confidence.textContent = state.confidence;
  });
}
