// The rows under the picture: a slider, each tracker's overlap, and the stretches of absence and of each tag.

import { pair } from "./catalogue.js";
import { $, clamp, element, fitted, swatch } from "./page.js";

const SNAP = 4; // pixels within which a click goes to a failure itself, though a pixel may hold many frames
const FAILURE = "#c4140c", STRETCH = "#6b7480", DISAGREEMENT = "#7a4fb5";
const slider = element("input", { type: "range", min: 0, ariaLabel: "Frame" });
const cursor = element("div", { id: "cursor" });
let length = 1;

/** Draw the scene's rows. `seek` is called with the frame that the user points at. */
export function drawTimelines(scene, seek) {
  length = scene.length;
  // The room never shrinks within a sequence, so the picture keeps still while trackers are switched on and off.
  $("#timelines").style.minHeight = `min(${$("#timelines").getBoundingClientRect().height}px, 38vh)`;
  const stretches = [
    [pair().map((one) => one.label).join(" ≠ "), scene.disagreements, DISAGREEMENT],
    ["Target absent", scene.absent, "#1a1a1a"],
    ["Not annotated", scene.unknown, STRETCH],
    ...scene.tags.map((tag) => [...tag, STRETCH]),
  ];
  const rows = [
    ...scene.trackers.flatMap((tracker, index) => {
      const { overlaps, failures } = scene.tracks[index];
      const draw = (context) => drawOverlaps(context, overlaps, failures, tracker.colour);
      return overlaps.length ? [{ label: [swatch(tracker), tracker.label], className: "overlap", failures, draw }] : [];
    }),
    ...stretches.flatMap(([name, spans, colour]) => {
      return spans.length ? [{ label: [name], className: "", failures: [], draw: (context) => drawStretches(context, spans, colour) }] : [];
    }),
  ];
  const canvases = rows.map(({ className, failures }) => pointable(element("canvas", { className }), failures, seek));
  slider.style.setProperty("--frames", length);
  Object.assign(slider, { max: length - 1, oninput: () => seek(slider.valueAsNumber) });
  $("#rows").replaceChildren(
    element("span"), slider,
    ...rows.flatMap(({ label }, index) => [element("span", { title: label.at(-1) }, ...label), canvases[index]]),
    cursor,
  );
  rows.forEach(({ draw }, index) => draw(fitted(canvases[index])));
}

export function clearTimelines() {
  $("#rows").replaceChildren();
  $("#timelines").style.minHeight = "";
}

export function moveCursor(frame) {
  slider.value = frame;
  cursor.style.setProperty("--at", (frame + 0.5) / length);
}

function pointable(canvas, failures, seek) {
  const frameAt = (event) => clamp(Math.floor((event.offsetX / canvas.clientWidth) * length), 0, length - 1);
  canvas.onpointerdown = (event) => {
    const distance = (frame) => Math.abs(((frame + 0.5) / length) * canvas.clientWidth - event.offsetX);
    canvas.setPointerCapture(event.pointerId);
    seek(failures.filter((frame) => distance(frame) <= SNAP).sort((a, b) => distance(a) - distance(b))[0] ?? frameAt(event));
  };
  canvas.onpointermove = (event) => event.movementX && canvas.hasPointerCapture(event.pointerId) && seek(frameAt(event));
  return canvas;
}

/** Each column of pixels shows the mean of its frames' overlaps. Those are thousandths, or −1 for none. */
function drawOverlaps(context, overlaps, failures, colour) {
  const { width, height } = context.canvas, unit = devicePixelRatio;
  context.fillStyle = colour;
  for (let x = 0; x < width; x++) {
    const first = Math.floor((x * length) / width), stop = Math.max(Math.floor(((x + 1) * length) / width), first + 1);
    const known = overlaps.slice(first, stop).filter((value) => value >= 0);
    if (!known.length) continue;
    const bar = Math.max((known.reduce((sum, value) => sum + value) / known.length / 1000) * height, unit);
    context.globalAlpha = 0.45;
    context.fillRect(x, height - bar, 1, bar);
    context.globalAlpha = 1;
    context.fillRect(x, height - bar, 1, unit);
  }
  context.fillStyle = FAILURE;
  for (const x of failures.map((frame) => ((frame + 0.5) / length) * width)) {
    context.fillRect(x - unit, 0, 2 * unit, height);
    context.fill(new Path2D(`M${x - 5 * unit} 0h${10 * unit}l${-5 * unit} ${7 * unit}z`));
  }
}

function drawStretches(context, spans, colour) {
  const { width, height } = context.canvas;
  context.fillStyle = colour;
  for (const [first, last] of spans) {
    context.fillRect((first * width) / length, 0, Math.max(((last + 1 - first) * width) / length, 1), height);
  }
}
