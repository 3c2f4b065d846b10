// The dataset's sequences and trackers, and those of them that the place selects.

import { $$, offer, requestJson, showError } from "./page.js";
import { change, place } from "./place.js";

const USUALLY_SHOWN = 8;

export const TRUTH = { name: null, label: "Ground truth", colour: "#ffffff", halo: "#000000", dashes: "-" };
export const catalogue = await requestJson("list").catch((error) => {
  showError(error);
  throw error;
});
export const trackerNamed = (name) => catalogue.trackers.find((tracker) => tracker.name === name);

/** The trackers that are on, best first. Until the user chooses, they are the highlighted and the best. */
export function shownTrackers() {
  const usual = [...catalogue.trackers.filter((one) => one.highlighted), ...catalogue.trackers];
  const names = place.trackers ?? [...new Set(usual)].slice(0, USUALLY_SHOWN).map((one) => one.name);
  return catalogue.trackers.filter((one) => names.includes(one.name));
}

/** The two trackers that are compared, or none if there are not two. */
export function pair() {
  const candidates = [trackerNamed(place.first), trackerNamed(place.second), ...shownTrackers(), ...catalogue.trackers];
  const distinct = [...new Set(candidates.filter(Boolean))];
  return distinct.length < 2 ? [] : distinct.slice(0, 2);
}

/** Fill both views' choices of the pair. Choosing a tracker also switches it on. */
export function offerPair() {
  const names = pair().map((one) => one.name);
  for (const group of $$(".pair")) {
    group.hidden = !names.length;
    group.querySelectorAll("select").forEach((select, index) => {
      offer(select, catalogue.trackers.map((one) => [one.name, one.label]), names[index]);
      select.onchange = () => {
        const chosen = select.value === names[1 - index] ? names.toReversed() : names.with(index, select.value);
        const trackers = [...new Set([...shownTrackers().map((one) => one.name), ...chosen])];
        change({ first: chosen[0], second: chosen[1], trackers, ...(place.sequence ? {} : { sort: "loss", reversed: false }) });
      };
    });
  }
}
