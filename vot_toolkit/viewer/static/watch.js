// Watching one sequence: opening it, the controls, and the jumps.

import { catalogue, pair, shownTrackers, TRUTH } from "./catalogue.js";
import { picturesOf, shapesOf } from "./frames.js";
import { isMarked, toggleMark } from "./marks.js";
import { $, clamp, offer, requestJson, showError } from "./page.js";
import { change, go, note, place } from "./place.js";
import { Player } from "./player.js";
import { clearStage, drawFrame, shrinkFor } from "./stage.js";
import { showStates, showSwitches, toggleSwitch } from "./switches.js";
import { clearTimelines, drawTimelines, moveCursor } from "./timelines.js";

const MOST_ZOOM = 8;
const player = new Player({ changed: showPosition, failed: showError });
/** The open sequence: its name, and promises of its channels and pictures. */
let footage = null;
/** What the server says of the sequence and its runs, with the `trackers` that it was asked about. */
let scene = null;
/** The latest question to the server. The answer to an earlier one is dropped. */
let asked = "";

/** Show what the place names, fetching only what differs from the scene on show. */
export async function showSequence() {
  const trackers = shownTrackers(), names = (list) => list.map((one) => one.name);
  const query = { sequence: place.sequence, run: place.run === "" ? null : parseInt(place.run), trackers: names(trackers) };
  const wanted = JSON.stringify([query, names(pair())]);
  if (footage?.sequence !== place.sequence) openFootage(place.sequence);
  asked = wanted;
  if (scene?.wanted !== wanted) {
    const [runs, channels] = await Promise.all([requestJson("scene", { ...query, pair: names(pair()) }), footage.channels]);
    if (wanted !== asked) return;
    footage.pictures ??= picturesOf(query.sequence, channels.channels);
    scene = { ...runs, ...channels, sequence: query.sequence, wanted, trackers, pictures: footage.pictures, shapes: shapesOf(query) };
  }
  showScene(scene);
}

export function closeSequence() {
  player.open(null);
  footage?.pictures?.shrinkTo(0);
  [footage, scene, asked] = [null, null, ""];
}

function openFootage(sequence) {
  closeSequence();
  footage = { sequence, channels: requestJson("channels", { sequence }) };
  clearStage();
  delete $("#stage").dataset.frame;
  $("#picture-message").textContent = "Opening… A long video file takes a while, since its frames are counted first.";
  clearTimelines();
}

function showScene(scene) {
  const describe = ({ number, failures }) => (failures ? `${number} (${failures} ${failures > 1 ? "failures" : "failure"})` : number);
  offer($("#run"), scene.runs.map((run) => [run.number, describe(run)]), scene.run);
  $("#run-choice").hidden = scene.runs.length < 2;
  $("#run-choice span").textContent = scene.anchored ? "Anchor at frame" : "Repetition";
  $("#targets-choice").hidden = !scene.target;
  $("#all-targets").checked = place.allTargets;
  $("#zoom").value = place.zoom || 1;
  $("#last").textContent = `of 0–${scene.length - 1}`;
  $("#next-failure").hidden = !catalogue.measures.length;
  $("#next-disagreement").hidden = !pair().length;
  showSwitches(scene);
  drawTimelines(scene, (frame) => player.seek(frame));
  const shrink = shrinkFor(scene);
  const load = (frame) => Promise.all([scene.pictures.get(frame, shrink), scene.shapes(frame)]);
  const draw = (frame, [pictures, { shapes, states }]) => {
    drawFrame(scene, pictures, shapes);
    showStates(scene, frame, states);
    showError(null);
    $("#picture-message").textContent = pictures.find((one) => one.message)?.message ?? scene.message ?? "";
    $("#stage").dataset.frame = frame;
  };
  player.open({ length: scene.length, fps: scene.fps, load, draw }, place.frame);
}

const currentMark = () => ({ sequence: scene.sequence, frame: player.frame, run: scene.runs.length > 1 ? scene.run : null });

function showPosition() {
  if (!scene) return;
  note({ frame: player.frame });
  moveCursor(player.frame);
  $("#frame").value = player.frame;
  $("#play").textContent = player.playing ? "Pause" : "Play";
  $("#mark").ariaPressed = isMarked(currentMark());
  $("#hint").textContent = "";
}

/** Go to the nearest of these frames in one direction. Back returns from there. */
function jump(frames, backwards, noun) {
  const beyond = frames.filter((frame) => (backwards ? frame < player.frame : frame > player.frame)).sort((a, b) => a - b);
  player.seek(player.frame);
  if (beyond.length) go({ frame: beyond.at(backwards ? -1 : 0) });
  else $("#hint").textContent = `There is no ${backwards ? "earlier" : "later"} ${noun}.`;
}

/** What the keys and the buttons do. Each takes whether Shift is held. */
const commands = {
  " ": () => player.toggle(),
  arrowleft: (far) => player.seek(player.frame - (far ? 10 : 1)),
  arrowright: (far) => player.seek(player.frame + (far ? 10 : 1)),
  home: () => player.seek(0),
  end: () => player.seek(Infinity),
  f: (backwards) => jump(scene.tracks.flatMap((track) => track.failures), backwards, "failure"),
  d: (backwards) => jump(scene.disagreements.map(([first]) => first), backwards, "disagreement"),
  z: (out) => change({ zoom: place.zoom >= MOST_ZOOM && !out ? 1 : clamp(place.zoom * (out ? 0.5 : 2), 1, MOST_ZOOM) }),
  m: () => {
    toggleMark(currentMark());
    showPosition();
  },
  ...[TRUTH, ...catalogue.trackers].slice(0, 10).map((tracker) => () => toggleSwitch(tracker)),
};

/** Carry out a key's command, and tell whether it has one. */
export function press(key, shift) {
  if (!scene || !Object.hasOwn(commands, key)) return false;
  commands[key](shift);
  return true;
}

const buttons = {
  "#play": " ", "#stage canvas": " ", "#back": "arrowleft", "#forward": "arrowright",
  "#next-failure": "f", "#next-disagreement": "d", "#mark": "m",
};
for (const [selector, key] of Object.entries(buttons)) $(selector).onclick = (event) => press(key, event.shiftKey);
$("#frame").onfocus = () => player.seek(player.frame);
$("#frame").onchange = (event) => player.seek(parseInt(event.target.value) || 0);
$("#speed").onchange = (event) => (player.speed = Number(event.target.value));
$("#zoom").onchange = (event) => change({ zoom: Number(event.target.value) });
$("#all-targets").onchange = (event) => change({ allTargets: event.target.checked });
$("#run").onchange = ({ target: { value } }) => {
  player.seek(player.frame);
  go({ run: value, frame: scene.anchored ? Number(value) : player.frame });
};
$("#filmstrip").onclose = showPosition;
new ResizeObserver(() => scene && showScene(scene)).observe($("#stage"));
