// Drawing one frame: its channels side by side, and the regions over each.

import { TRUTH, trackerNamed } from "./catalogue.js";
import { $, clamp, fitted } from "./page.js";
import { place } from "./place.js";

const BACKGROUND = "#16181b", BLANK = "#2c3037", GAP = 4;
const DASHES = { "-": [], "--": [7, 4], "-.": [8, 3, 2, 3], ":": [2, 3] };
const CHANNEL_WORDS = { color: "colour", ir: "infrared", event: "events" };
const canvas = $("#stage canvas");
let centre = null;

/** The size of one channel's panel, and how many of the canvas's pixels stand for one of the frame's. */
function measurePanel({ size, channels }) {
  const count = Math.max(channels.length, 1);
  const room = [(canvas.clientWidth * devicePixelRatio - GAP * (count - 1)) / count, canvas.clientHeight * devicePixelRatio];
  const scale = Math.min(room[0] / size[0], room[1] / size[1]) * Math.max(place.zoom, 1);
  return { count, scale, panel: room.map((side, axis) => Math.floor(Math.min(side, size[axis] * scale))) };
}

/** The factor by which the server may shrink the frames without a visible loss, which spares a slow link. */
export const shrinkFor = (scene) => clamp(Math.floor(1 / measurePanel(scene).scale), 1, 16);

export function clearStage() {
  centre = null;
  const context = fitted(canvas, { alpha: false });
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, canvas.width, canvas.height);
}

export function drawFrame(scene, pictures, shapes) {
  const focus = middle(shapes[0].filter((shape) => shape.target === scene.target)) ?? centre ?? scene.size.map((side) => side / 2);
  clearStage();
  centre = focus;
  const context = canvas.getContext("2d"), { count, scale, panel } = measurePanel(scene);
  const corner = panel.map((side, axis) => clamp(focus[axis] * scale - side / 2, 0, Math.floor(scene.size[axis] * scale - side)));
  const left = Math.round((canvas.width - count * (panel[0] + GAP) + GAP) / 2), top = Math.round((canvas.height - panel[1]) / 2);
  for (let index = 0; index < count; index++) {
    context.save();
    context.translate(left + index * (panel[0] + GAP), top);
    context.beginPath();
    context.rect(0, 0, ...panel);
    context.clip();
    const placed = (point) => point.map((value, axis) => value * scale - corner[axis]);
    const { bitmap, shrink } = pictures[index] ?? {}, channel = scene.channels[index];
    if (bitmap) {
      // A channel of another size than the first is stretched over it.
      const extent = [bitmap.width, bitmap.height].map((side, axis) => (side * shrink * scale * scene.size[axis]) / channel.size[axis]);
      context.drawImage(bitmap, ...placed([0, 0]), ...extent);
    } else {
      context.fillStyle = BLANK;
      context.fillRect(0, 0, ...panel);
    }
    for (const shape of shapes[index] ?? shapes[0]) {
      const own = shape.target === scene.target;
      if ((own || place.allTargets) && (shape.tracker !== null || place.truth)) drawShape(context, shape, placed, own);
    }
    if (count > 1) drawLabel(context, CHANNEL_WORDS[channel.name] ?? channel.name, [0, 0], TRUTH.halo, TRUTH.colour);
    context.restore();
  }
}

/** The middle of the ground truth, which comes first, or else of a tracker's answer. */
function middle([shape]) {
  if (!shape) return null;
  const points = shape.rings.flat();
  return [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return (values[0] + values.at(-1)) / 2;
  });
}

/** The sequence's own target has heavier lines than the video's others. */
function drawShape(context, shape, placed, own) {
  const look = trackerNamed(shape.tracker) ?? TRUTH, path = new Path2D();
  for (const ring of shape.rings) {
    ring.forEach((point, index) => (index ? path.lineTo(...placed(point)) : path.moveTo(...placed(point))));
    path.closePath();
  }
  const width = (own ? (look.highlighted ? 3.5 : 2.5) : 1.25) * devicePixelRatio;
  context.lineJoin = "round";
  context.setLineDash(DASHES[look.dashes].map((length) => length * devicePixelRatio));
  for (const [strokeStyle, lineWidth] of [[`${look.halo}70`, width + 1.5 * devicePixelRatio], [look.colour, width]]) {
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  }
  if (shape.target && place.allTargets) drawLabel(context, shape.target, placed(shape.corner), look.colour, look.halo);
}

function drawLabel(context, text, [x, y], background, ink) {
  const unit = devicePixelRatio;
  Object.assign(context, { font: `${11 * unit}px system-ui, sans-serif`, fillStyle: background });
  context.fillRect(x, y, context.measureText(text).width + 6 * unit, 14 * unit);
  context.fillStyle = ink;
  context.fillText(text, x + 3 * unit, y + 11 * unit);
}
