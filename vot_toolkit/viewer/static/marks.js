// The marked frames, and the filmstrip that is made of them. They last as long as the browser's tab.

import { shownTrackers } from "./catalogue.js";
import { $, element, request, requestJson } from "./page.js";
import { address, place } from "./place.js";

const STORE = `marks of ${location.pathname}`;
let marks = JSON.parse(sessionStorage.getItem(STORE) ?? "[]");

const same = (a, b) => a.sequence === b.sequence && a.frame === b.frame && a.run === b.run;
export const isMarked = (mark) => marks.some((one) => same(one, mark));

export function toggleMark(mark) {
  keep(isMarked(mark) ? marks.filter((one) => !same(one, mark)) : [...marks, mark]);
}

function keep(kept) {
  marks = kept;
  sessionStorage.setItem(STORE, JSON.stringify(marks));
  $("#mark-count").textContent = marks.length;
  if ($("#filmstrip").open) showOrder();
}

const order = () => ({
  marks,
  trackers: shownTrackers().map((one) => one.name),
  allTargets: place.allTargets,
  zoom: $("#crop").checked,
  columns: Number($("#columns").value),
});

function listItem(mark) {
  const text = `${mark.sequence}, frame ${mark.frame}` + (mark.run === null ? "" : `, run ${mark.run}`);
  const link = element("a", { href: address({ ...mark, run: String(mark.run ?? "") }), onclick: () => $("#filmstrip").close() }, text);
  return element("li", {}, link, element("button", { ariaLabel: `Remove ${text}`, onclick: () => toggleMark(mark) }, "×"));
}

/** Run a task that talks to the server, and show its error in the dialog. */
async function attempt(task) {
  $("#filmstrip-message").textContent = "";
  await task().catch((error) => ($("#filmstrip-message").textContent = error.message));
}

function showOrder() {
  $("#marks").replaceChildren(...marks.map(listItem));
  $("#remake").hidden = $("#download").disabled = true;
  attempt(async () => {
    if (!marks.length) return;
    $("#command").textContent = await requestJson("command", order());
    $("#remake").hidden = $("#download").disabled = false;
  });
}

$("#open-filmstrip").onclick = () => {
  $("#filmstrip").showModal();
  showOrder();
};
$("#crop").onchange = $("#columns").onchange = showOrder;
$("#clear-marks").onclick = () => keep([]);
$("#download").onclick = async ({ target: button }) => {
  button.disabled = true;
  await attempt(async () => {
    const href = URL.createObjectURL(await (await request("filmstrip", order())).blob());
    element("a", { href, download: "filmstrip.pdf" }).click();
  });
  button.disabled = false;
};
keep(marks);
