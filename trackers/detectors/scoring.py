"""Run a detector over a dataset and score it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from vot_toolkit import Box, Dataset, Frame, InputError

from ..limits import check_numbers
from .contract import LoadedDetector, load_detector
from .footage import LabelledImage, Progress, class_of, fingerprint, labelled_images, load_videos, quietly
from .measures import average_precision, precision_recall, roc_auc, true_positives

Detections = Iterator[tuple[LabelledImage, np.ndarray]]
"""Images with their (N, 6) detections."""


@dataclass
class ClassScores:
    objects: int
    detections: int
    ap: float
    auc: float | None
    precision: list[float]
    recall: list[float]


@dataclass
class DetectorScores:
    """`map` is the mean of the classes' AP, and `auc` pools their detections."""

    detector: str
    uses_ground_truth: bool
    frames: int
    trained_on: list[str]
    """Sequences left out because the detector was trained on their video."""
    map: float
    auc: float | None
    classes: dict[str, ClassScores]

    @property
    def title(self) -> str:
        return f"{self.detector} (uses the ground truth)" if self.uses_ground_truth else self.detector

    def __str__(self) -> str:
        def share(value: float | None) -> str:
            return "n/a" if value is None else f"{value:.3f}"

        width = max(map(len, ["Class", *self.classes]))
        lines = [
            f"{self.title}, {self.frames} frames",
            f"{'Class':{width}}  Objects  Precision  Recall     AP",
        ]
        for name, scores in self.classes.items():
            precision, recall = (
                share(curve[-1] if curve else None) for curve in (scores.precision, scores.recall)
            )
            lines.append(f"{name:{width}}  {scores.objects:7}  {precision:>9}  {recall:>6}  {scores.ap:.3f}")
        lines.append(f"mAP {self.map:.3f} at IoU 0.5, ROC AUC {share(self.auc)}")
        if self.trained_on:
            lines.append(f"Left out, as the detector was trained on them: {', '.join(self.trained_on)}")
        return "\n".join(lines)

    def plot(self, path: Path) -> None:
        """Draw each class's precision-recall curve."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6.5, 4.5), layout="constrained")
        axes = figure.subplots()
        lines = [
            axes.step([0, *scores.recall], (scores.precision[:1] or [0]) + scores.precision)[0]
            for scores in self.classes.values()
        ]
        labels = [f"{name}: AP {scores.ap:.3f}" for name, scores in self.classes.items()]
        for text in figure.legend(lines, labels, loc="outside right center").get_texts():
            text.set_parse_math(False)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
        axes.set_title(f"{self.title}\nmAP {self.map:.3f} at IoU 0.5", parse_math=False, wrap=True)
        axes.grid(alpha=0.3)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=150)


def score_detector(
    detector: str,
    dataset: str | Path | Dataset,
    params: Mapping[str, Any] | None = None,
    sequences: Iterable[str] | str = (),
    per_class: bool = False,
    every: int = 1,
    progress: Progress = quietly,
) -> DetectorScores:
    """Score a detector, given by its spec, on every `every`-th frame of the videos it was not trained on."""
    check_numbers(1, whole=True, every=every)
    loaded = load_detector(detector, params)
    objects: Counter[str] = Counter()
    outcomes: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    frames, trained_on = 0, []
    videos = load_videos(dataset, sequences)
    if loaded.follows_target:
        videos = [[sequence] for video in videos for sequence in video]
    for video in progress(videos, "Detecting"):
        images = labelled_images(video, per_class)
        try:
            results = list((_follow if loaded.follows_target else _detect)(loaded, images, every))
        except _TrainedOn:
            trained_on += [sequence.name for sequence in video]
            continue
        frames += len(results)
        for image, found in results:
            objects.update(image.classes)
            named = per_class and loaded.classes
            names = [
                loaded.classes[int(k)] if named else class_of(image.sequence, per_class) for k in found[:, 5]
            ]
            for name in set(names):
                rows = found[np.array(names) == name]
                truths = np.array([box for box, kind in zip(image.boxes, image.classes) if kind == name])
                outcomes[name] += zip(rows[:, 4], true_positives(rows[:, :4], rows[:, 4], truths))
    if not objects:
        raise InputError(
            f"Nothing in {dataset} is left to score: {detector} was trained on {', '.join(trained_on)}. Use "
            "another dataset, or hold sequences out of the training with --sequences."
            if trained_on
            else f"No scored frame of {dataset} has an object in it."
        )
    classes = {name: _summarise(outcomes[name], objects[name]) for name in sorted(objects)}
    pooled = _summarise([pair for name in classes for pair in outcomes[name]], objects.total())
    mean = float(np.mean([scores.ap for scores in classes.values()]))
    return DetectorScores(detector, loaded.uses_ground_truth, frames, trained_on, mean, pooled.auc, classes)


class _TrainedOn(Exception):
    """The video has a training frame, so its other frames are no fair test either."""


def _detect(detector: LoadedDetector, images: list[LabelledImage], every: int) -> Detections:
    for image in images[::every]:
        yield image, detector.detect(_unseen(detector, image), image.frame)


def _follow(detector: LoadedDetector, images: list[LabelledImage], every: int) -> Detections:
    """The detector is shown the target's first box, and from then on its own best detection."""

    def frame_of(image: LabelledImage) -> Frame:
        return image.frame._replace(
            truth=image.boxes[0] if detector.uses_ground_truth and image.boxes else None
        )

    start, *rest = dropwhile(lambda image: not image.boxes, images)
    best = start.boxes[0]
    detector.init(_unseen(detector, start), best, frame_of(start))
    for number, image in enumerate(rest):
        scored = number % every == 0
        if scored or detector.stateful:
            pixels = _unseen(detector, image)
            found = detector.detect(pixels, frame_of(image), near=best)
            if len(found):
                best = Box(*found[found[:, 4].argmax(), :4])
                detector.learn(pixels, best, frame_of(image))
            if scored:
                yield image, found


def _unseen(detector: LoadedDetector, image: LabelledImage) -> np.ndarray:
    pixels = image.read()
    if detector.trained_on and fingerprint(pixels) in detector.trained_on:
        raise _TrainedOn
    return pixels


def _summarise(outcomes: list[tuple[float, bool]], objects: int) -> ClassScores:
    scores, flags = np.array(outcomes, float).reshape(-1, 2).T
    right = flags.astype(bool)
    precision, recall = precision_recall(scores, right, objects)
    ap, auc = average_precision(precision, recall), roc_auc(scores, right)
    return ClassScores(objects, len(scores), ap, auc, precision.tolist(), recall.tolist())
