// The page: it shows the list or one sequence, as the address says.

import { catalogue, offerPair } from "./catalogue.js";
import { listed, showList } from "./list.js";
import { $, showError } from "./page.js";
import { address, follow, go, place } from "./place.js";
import { closeSequence, press, showSequence } from "./watch.js";

const LIST = { sequence: "", frame: 0, run: "" };
let listScroll = 0;

function show() {
  const sequence = catalogue.sequences.find((one) => one.name === place.sequence);
  showError(place.sequence && !sequence ? new Error(`There is no sequence named ${place.sequence} here.`) : null);
  document.title = [sequence?.name, catalogue.dataset, "vot-run"].filter(Boolean).join(" · ");
  Object.assign($("#home"), { textContent: catalogue.dataset, href: address(LIST) });
  $("#title").textContent = sequence?.name ?? "";
  $("#subtitle").textContent = !sequence ? catalogue.description : sequence.prompt ? `“${sequence.prompt}”` : sequence.attributes.join(", ");
  const fromSequence = $("#list").hidden;
  if (!fromSequence) listScroll = $("#list .table").scrollTop;
  $("#list").hidden = Boolean(sequence);
  $("#watch").hidden = $("#previous-sequence").hidden = $("#next-sequence").hidden = !sequence;
  offerPair();
  if (sequence) {
    $("#previous-sequence").disabled = !neighbour(-1);
    $("#next-sequence").disabled = !neighbour(1);
    showSequence().catch(showError);
  } else {
    closeSequence();
    showList(fromSequence ? listScroll : 0);
  }
}

function neighbour(step) {
  const sequences = listed();
  return sequences[sequences.findIndex((one) => one.name === place.sequence) + step];
}

function openNeighbour(step) {
  if (neighbour(step)) go({ ...LIST, sequence: neighbour(step).name });
}

const keys = new Map([
  ["[", () => openNeighbour(-1)],
  ["]", () => openNeighbour(1)],
  ["Escape", () => place.sequence && go(LIST)],
  ["?", () => $("#keys").showModal()],
]);

addEventListener("keydown", (event) => {
  const { key, target } = event, typing = target.matches("select, [type=search], [type=number]");
  if (key === "Enter" && target.id === "frame") target.blur();
  const shortcut = (event.ctrlKey || event.altKey || event.metaKey) && !"[]".includes(key); // some layouts need Alt for those
  if (typing || shortcut || $("dialog[open]") || (key === " " && target.matches("button, [type=checkbox]"))) return;
  if (keys.has(key)) keys.get(key)();
  else if (press(key.toLowerCase(), event.shiftKey)) event.preventDefault();
});
// A control that was used with the mouse gives the keys back, so that Space plays and does not press it again.
addEventListener("click", ({ detail, target }) => detail && target.closest(":is(#watch, header) button")?.blur());
$("#watch").addEventListener("change", ({ target }) => target.matches("select, [type=checkbox]:not(:focus-visible)") && target.blur());

$("#previous-sequence").onclick = keys.get("[");
$("#next-sequence").onclick = keys.get("]");
$("#open-keys").onclick = keys.get("?");
follow(show);
