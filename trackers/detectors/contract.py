"""What a detector is, and how one is loaded and called."""

import inspect
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from vot_toolkit import Box, Frame, InputError, load_plugin


class Detector(Protocol):
    """Any class with a `detect` method. Its constructor's keywords are its parameters.

    The rest is optional. `init(image, box)` is shown the target at each start, and `learn(image, box)` each
    detection that was taken for it. A method with a parameter `frame` gets the Frame, and `detect` with a
    parameter `near` gets the Box where the target is expected. `classes` names the class indices;
    `deterministic`, `reusable` and `uses_ground_truth` mean what they do for a tracker.
    """

    def detect(self, image: np.ndarray) -> ArrayLike:
        """Rows of x, y, w, h, score and, optionally, class index, for an RGB uint8 H×W×3 image."""


class LoadedDetector:
    """A detector with every optional part of the contract filled in, and its answers checked."""

    def __init__(self, plugin: Detector) -> None:
        self.plugin, self.name = plugin, type(plugin).__name__
        self._parameters = {
            method: list(inspect.signature(getattr(plugin, method)).parameters)[position:]
            for method, position in (("init", 2), ("detect", 1), ("learn", 2))  # past the image and the box
            if hasattr(plugin, method)
        }
        if "detect" not in self._parameters:
            raise InputError(f"{self.name} is not a detector: give it a method detect(self, image).")
        self.deterministic = bool(getattr(plugin, "deterministic", False))
        self.reusable = bool(getattr(plugin, "reusable", False))
        self.uses_ground_truth = bool(getattr(plugin, "uses_ground_truth", False))
        self.classes: list[str] = list(getattr(plugin, "classes", []))
        self.trained_on: set[str] = set(getattr(plugin, "trained_on", ()))
        # One that remembers, or is told where to look, needs every frame in order.
        self.stateful = len(self._parameters) > 1 or "near" in self._parameters["detect"]
        self.follows_target = self.stateful or self.uses_ground_truth

    def init(self, image: np.ndarray, box: Box, frame: Frame | None = None) -> None:
        self._call("init", image, box, frame=frame)

    def learn(self, image: np.ndarray, box: Box, frame: Frame | None = None) -> None:
        self._call("learn", image, box, frame=frame)

    def detect(self, image: np.ndarray, frame: Frame | None = None, near: Box | None = None) -> np.ndarray:
        """(N, 6) x, y, w, h, score, class index. Rows with NaN or an empty box are dropped."""
        answer = self._call("detect", image, frame=frame, near=near)
        try:
            rows = np.array([] if answer is None else answer, float, ndmin=2)
            if rows.size == 0:
                return np.empty((0, 6))
            if rows.shape[1:] not in [(5,), (6,)]:
                raise ValueError(f"its shape is {rows.shape}")
            rows = np.hstack([rows, np.zeros((len(rows), 6 - rows.shape[1]))])
            if self.classes and not np.isin(rows[:, 5], range(len(self.classes))).all():
                raise ValueError(f"it names only {len(self.classes)} classes")
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.name}.detect returned {answer!r:.200}, which is not rows of x, y, w, h, score and "
                f"perhaps a class index: {error}."
            ) from None
        return rows[np.isfinite(rows).all(axis=1) & (rows[:, 2:4] > 0).all(axis=1)]

    def _call(self, method: str, *arguments: object, **offered: object) -> Any:
        if method not in self._parameters:
            return None
        wanted = {name: value for name, value in offered.items() if name in self._parameters[method]}
        return getattr(self.plugin, method)(*arguments, **wanted)


def load_detector(spec: str, params: Mapping[str, Any] | None = None) -> LoadedDetector:
    """Build a detector from `name`, `file.py:Class` or `module:Class`, with any `,key=value` and `params`."""
    if not isinstance(params, Mapping | None):
        raise InputError(f"detector_params must be a mapping such as {{misses: 0.2}}, not {params!r}.")
    return LoadedDetector(load_plugin(str(spec), "vot_run.detectors", **params or {}))
