"""Success, precision and average overlap of runs without restarts."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import ClassVar, NamedTuple

import numpy as np

from ...datasets import Dataset
from ...measures.boxes import centre_errors, moved_inside, toolkit_overlap
from ...protocols import PROTOCOLS
from ...regions import Kind, Trajectory, box_overlap, exact_overlap
from ...results import Run
from ..answers import answered_boxes, faulty, true_boxes
from ..conventions import Convention
from ..measure import Curve, Measure, Sums, add_up, divide, per
from .scorer import Reference, Scorer, Tally

_PLOTS = ("success", "precision", "normalized_precision")
"""The names of the curves, which are also the convention's fields for their thresholds."""


class _Errors(NamedTuple):
    """One run's (N,) values for each of the plots."""

    success: np.ndarray
    """The overlap, or −1 on a frame that misses at every threshold."""
    precision: np.ndarray
    normalized_precision: np.ndarray


@dataclass(frozen=True)
class _Truth(Reference):
    @cached_property
    def boxes(self) -> list[np.ndarray]:
        """The (N, 4) true boxes of each channel that has its own."""
        return [true_boxes(truth, self.convention) for truth in self.channels]

    @property
    def channels(self) -> list[Trajectory]:
        return [self.sequence.truth, *self.sequence.other_truths]

    @cached_property
    def counted(self) -> np.ndarray:
        """(N,) the frames that enter the scores."""
        sequence, convention = self.sequence, self.convention
        counted = sequence.visible | convention.counts_absent
        if convention.drops_uncovered:
            counted &= True if sequence.covered is None else ~sequence.covered
            counted[0] = False
        return counted & sequence.truth.known if convention.burn_in else counted

    @cached_property
    def overruled(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each plot, the frames that are flagged or whose truth is invalid, and the values they get."""
        convention, sequence, found = self.convention, self.sequence, []
        flagged = np.zeros(len(sequence), bool)
        if sequence.absent is not None and convention.flagged_hits is not None:
            flagged = sequence.absent
        faults = (convention.no_overlap, convention.no_distance, convention.no_distance)
        frames = {
            one: np.flatnonzero(faulty(one, sequence.truth, self.boxes[0]) | flagged) for one in set(faults)
        }
        for plot, fault, hit, miss in zip(_PLOTS, faults, (1, 0, 0), (-1, np.inf, np.inf)):
            hits = np.where(
                flagged[frames[fault]],
                plot in (convention.flagged_hits or ()),
                plot in convention.invalid_hits,
            )
            found.append((frames[fault], np.where(hits, hit, miss)))
        return found


class OnePassScorer(Scorer):
    measures: ClassVar = [
        Measure("success_auc", "Success AUC", True, per("success_score", "success_weight"), headline=True),
        Measure("precision", "Precision", True, per("precision_score", "precision_weight"), headline=True),
        Measure(
            "normalized_precision",
            "Norm. precision",
            True,
            per("normalized_precision_score", "normalized_precision_weight"),
            headline=True,
        ),
        Measure("average_overlap", "AO", True, per("overlap", "overlap_weight"), headline=True),
        Measure("success_50", "SR 0.5", True, per("above_50", "success_weight")),
        Measure("success_75", "SR 0.75", True, per("above_75", "success_weight")),
    ]

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        super().__init__(dataset, protocol, convention)
        self.references = [_Truth(sequence, convention) for sequence in dataset]
        of_boxes = all(one.truth.polygons is None and not one.truth.masks for one in dataset)
        self._boxes_masks = convention.geometry != "pixels" and (of_boxes or convention.geometry != "shapes")

    @staticmethod
    def needs_image_size(convention: Convention) -> bool:
        return convention.geometry in ("clipped boxes", "pixels")

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        assert isinstance(reference, _Truth)
        overlaps, parts = [], []
        for run in runs:
            errors = self._errors(reference, run)
            overlaps.append(np.maximum(errors.success, 0))
            for values, (frames, verdicts) in zip(errors, reference.overruled):
                values[frames] = verdicts
            counted = self._counted(reference, run)
            rows = [self._sums(errors, frames, counted, len(runs)) for frames in reference.selections]
            parts.append({key: np.array([row[key] for row in rows]) for key in rows[0]})
        return Tally(add_up(parts), overlaps)

    def curves(self, sums: Sums) -> dict[str, Curve]:
        return {
            name: Curve(getattr(self.convention, name).thresholds, divide(sums[name], sums[f"{name}_weight"]))
            for name in _PLOTS
        }

    def summaries(self) -> dict[str, str]:
        summaries = {name: getattr(self.convention, name).summary for name in _PLOTS}
        return {
            name: "the area under the curve" if isinstance(summary, str) else f"the precision at {summary:g}"
            for name, summary in summaries.items()
        }

    def dataset_notes(self) -> list[str]:
        preset = self.dataset.preset
        if preset and PROTOCOLS[preset.protocol].resets and not self.convention.burn_in:
            return ["VOT's official AO is weighted by length and has a burn-in: use --convention vot-python."]
        return []

    def notes(self, runs: list[list[Run]]) -> list[str]:
        if self._boxes_masks and any(run.regions.masks for own in runs for run in own):
            return ["Its masks are scored by their bounding boxes."]
        return []

    def _errors(self, reference: _Truth, run: Run) -> _Errors:
        """Where channels have their own truths, each frame takes its best overlap and its least errors."""
        boxes = answered_boxes(run, reference.boxes[0], self.convention)
        channels = [
            _Errors(
                np.fmax(self._overlap(reference, channel, run.regions, boxes), -1),
                *centre_errors(boxes, truth, self.convention.normalizes_offset),
            )
            for channel, truth in enumerate(reference.boxes)
        ]
        errors = _Errors(*map(reduce, (np.fmax, np.fmin, np.fmin), zip(*channels)))
        if not self.convention.empty_has_centre:
            lost = ~run.regions.present & (run.regions.kinds != Kind.START)
            errors.precision[lost] = errors.normalized_precision[lost] = np.inf
        return errors

    def _overlap(self, reference: _Truth, channel: int, answers: Trajectory, boxes: np.ndarray) -> np.ndarray:
        sequence, truth = reference.sequence, reference.boxes[channel]
        match self.convention.geometry:
            case "boxes":
                return toolkit_overlap(boxes, truth)
            case "clipped boxes":
                return box_overlap(moved_inside(boxes, sequence.size), moved_inside(truth, sequence.size))
            case "pixels":
                return reference.overlap(answers)
        if answers.masks and self._boxes_masks:
            kinds = np.where(answers.kinds == Kind.MASK, np.uint8(Kind.BOX), answers.kinds)
            answers = replace(answers, kinds=kinds, masks={})
        overlap = exact_overlap(answers, reference.channels[channel])
        starts = answers.kinds == Kind.START
        overlap[starts] = sequence.visible[starts]
        return overlap

    def _counted(self, reference: _Truth, run: Run) -> np.ndarray:
        """(N,) the frames of this run that enter the scores."""
        convention, kinds, counted = self.convention, run.regions.kinds, reference.counted.copy()
        if convention.burn_in:
            counted &= run.regions.known & (kinds != Kind.FAILURE)
            for start in np.flatnonzero(kinds == Kind.START):
                counted[start : start + convention.burn_in] = False
        if convention.shortfall == "dropped":
            counted[len(counted) - run.missing :] = False
        return counted

    def _sums(self, errors: _Errors, selected: np.ndarray, counted: np.ndarray, runs: int) -> Sums:
        """One run's sums over one selection of frames."""
        convention, frames = self.convention, selected & counted
        count = int(np.count_nonzero(frames))
        ranked = _Errors(*(np.sort(values if count == len(frames) else values[frames]) for values in errors))
        weight = {
            "sequences": bool(count) / runs,
            "lengths": int(np.count_nonzero(selected)) / runs,
            "frames": count,
        }[convention.averaging]
        per_frame = weight / max(count, 1)

        overlap = ranked.success
        valid = overlap[overlap.searchsorted(0) :]
        averaged = len(valid) if convention.valid_overlap_only else count
        sums = {
            "overlap": valid.sum(dtype=float) * weight / max(averaged, 1),
            "overlap_weight": weight if averaged or not count else 0,
            "above_50": (count - overlap.searchsorted(0.5, "right")) * per_frame,
            "above_75": (count - overlap.searchsorted(0.75, "right")) * per_frame,
        }
        for name, values in zip(_PLOTS, ranked):
            plot = getattr(convention, name)
            sums[name] = curve = (plot.above(values) if name == "success" else plot.below(values)) * per_frame
            sums[f"{name}_score"] = plot.score(curve)
            sums[f"{name}_weight"] = 0 if convention.drops_zero_curves and not curve.any() else weight
        return sums


SCORER = OnePassScorer
