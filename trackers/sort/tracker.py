"""SORT as a single-target tracker."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from vot_toolkit import Box, Frame, box_overlap

from ..detectors import load_detector
from ..limits import check_numbers
from .core import Sort
from .reach import Reach

TARGET = 0
"""The target's row among the tracks: it is the first to start, and never ends."""
SAME_OBJECT = 0.6
"""A second box that overlaps the target this much is a duplicate, and not a neighbour."""


class SortTracker:
    """Runs SORT on all detections, and reports the track that began with the start box.

    Through missed detections the target coasts on its prediction. An object detected together with the target
    in `min_hits` frames is a neighbour: it keeps its own detections, and coasts for up to `max_age` frames.
    Any other detection of about the target's size picks the target up again, if it lies within reach of the
    prediction: at most `reach` target sizes. `agility` multiplies the paper's process noise.
    `detector` is a spec such as `oracle` or `file.py:Class`, and `detector_params` holds its parameters.
    """

    def __init__(
        self,
        detector: str = "template",
        detector_params: Mapping[str, Any] | None = None,
        max_age: int = 10,
        min_hits: int = 3,
        min_iou: float = 0.3,
        agility: float = 10.0,
        reach: float = 2.0,
    ) -> None:
        check_numbers(0, reach=reach)
        self.settings = max_age, min_hits, min_iou, agility
        self.sort = Sort(*self.settings)
        self.max_reach = reach
        self.detector = load_detector(detector, detector_params)
        self.deterministic = self.detector.deterministic
        self.reusable = self.detector.reusable
        self.uses_ground_truth = self.detector.uses_ground_truth

    def init(self, image: np.ndarray, box: Box, frame: Frame | None = None) -> None:
        self.detector.init(image, box, frame)
        self.sort = Sort(*self.settings)
        found = self.detector.detect(image, frame, near=box)[:, :4]
        _, own = self.sort.assign(np.array([box]), found)
        # A detector draws its boxes in its own way, and that difference must not be taken for motion.
        self.sort.start(found[own] if len(own) else np.array([box]))
        others = np.delete(found, own, axis=0)
        self.sort.start(others[box_overlap(others, box) < SAME_OBJECT])
        # With the target's place given, whatever lies elsewhere is a neighbour at once.
        self.seen_together = Counter(dict.fromkeys(self.sort.ids, self.sort.min_hits))
        self.reach = Reach(self.max_reach, image.shape[0] * image.shape[1], strays=len(self.sort.ids) - 1)

    def update(self, image: np.ndarray, frame: Frame | None = None) -> tuple[Box, float]:
        """The target's box, and its detection's score (0 while it coasts)."""
        sort = self.sort
        sort.filters.predict()
        sort.filters.confine(TARGET, image.shape[1], image.shape[0])
        predicted = sort.filters.boxes
        found = self.detector.detect(image, frame, near=Box(*predicted[TARGET]))
        pairs = self._match(predicted, found[:, :4])
        sort.update(found[:, :4], *np.array(list(pairs.items()), int).reshape(-1, 2).T)
        self.reach.learn(predicted[TARGET], found[:, :4], pairs.get(TARGET))
        score = 0.0
        if TARGET in pairs:
            *box, score, _ = found[pairs[TARGET]].tolist()
            self.detector.learn(image, Box(*box), frame)
        else:
            sort.filters.hold_size(TARGET)
        self._end_tracks()
        return Box(*sort.filters.boxes[TARGET].tolist()), score

    def _known(self) -> np.ndarray:
        """(T,) mask of the target and its neighbours."""
        return np.array([self.seen_together[track] >= self.sort.min_hits for track in self.sort.ids])

    def _match(self, predicted: np.ndarray, found: np.ndarray) -> dict[int, int]:
        """Each matched track's detection. Young tracks come last, since one of them may be the target."""
        pairs: dict[int, int] = {}

        def unclaimed() -> np.ndarray:
            return np.delete(np.arange(len(found)), list(pairs.values()))

        def assign(tracks: np.ndarray) -> None:
            free = unclaimed()
            rows, columns = self.sort.assign(predicted[tracks], found[free])
            pairs.update(zip(np.flatnonzero(tracks)[rows], free[columns]))

        known = self._known()
        assign(known)
        if TARGET not in pairs and len(free := unclaimed()):
            nearest = self.reach.nearest(predicted[TARGET], found[free], self.sort.misses[TARGET])
            if nearest is not None:
                pairs[TARGET] = free[nearest]
        assign(~known)
        return pairs

    def _end_tracks(self) -> None:
        sort, boxes = self.sort, self.sort.filters.boxes
        detected = sort.misses == 0
        # A second box on the target must not grow into a neighbour that takes its detections.
        apart = box_overlap(boxes, boxes[TARGET]) < SAME_OBJECT
        if detected[TARGET]:
            self.seen_together.update(sort.ids[detected & apart])
        alive = np.where(self._known(), sort.misses <= sort.max_age, detected & apart)
        alive[TARGET] = True
        sort.keep(alive)
