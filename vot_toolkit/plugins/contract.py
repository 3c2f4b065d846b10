"""What a tracker is, what it is given, and how its answers are read."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..errors import InputError, UsageError
from ..regions import Box, Mask, Polygon, Region, as_region
from .processes import Process
from .specs import Spec

START_REGIONS = ("box", "polygon", "mask", "any")


class Frame(NamedTuple):
    """Passed to `init` and `update` if they have a parameter named `frame`."""

    path: Path | None
    """The image file; None for a video."""
    index: int  # type: ignore[assignment]
    """The frame's number from 0, in the whole sequence."""
    sequence: str
    truth: Box | None
    """Only for a tracker that declares `uses_ground_truth`; None where the target is absent."""
    prompt: str | None = None
    """The target's description. For a `multi_target` tracker, this and `truth` are dicts by target."""
    paths: dict[str, Path | None] | None = None
    """The image file of each channel that the tracker takes."""


class Tracker(Protocol):
    """No base class is needed. A `close()` method, if there is one, is called when the instance is done."""

    def init(self, image: np.ndarray, box: Any) -> object:
        """Start, or start again, on an RGB uint8 (H, W, 3) image."""

    def update(self, image: np.ndarray) -> Any:
        """A box, a polygon, a mask or None; or a pair of that and a confidence."""


class Traits(NamedTuple):
    """The optional attributes of a tracker, with their defaults."""

    deterministic: bool = False
    """One repetition is enough."""
    uses_ground_truth: bool = False
    start_region: str | tuple[str, ...] = "box"
    """What `init` gets: "box" a Box, "polygon" (K, 2) corners, "mask" (H, W) booleans, "any" the Region.

    Of several, the one that the ground truth has, or else the first.
    """
    reusable: bool = False
    """`init` resets everything, so one instance, with its model, can serve all the runs of a worker."""
    reads_files: bool = False
    """It opens `frame.path` itself, so the image is not decoded for it and is None."""
    starts_late: bool = False
    """It does the work of starting in its first `update`, which is therefore limited and timed as a start."""
    channels: tuple[str, ...] = ()
    """If it names any, `image` is a dict of those channels instead of the colour frame."""
    multi_target: bool = False
    """It follows all of a video's targets in one pass, so its regions and answers are dicts by target."""
    interface: str = "native"
    start_box: str = "scaled"
    """How its home toolkit makes a box of a rotated region. This and `interface` come from its adapter."""
    takes_frame: bool = True
    batch: bool = False
    """At a start it gets all the frames and targets of the run at once."""
    plain_files: bool = False
    """It is given files alone, so a rotated or 16-bit frame needs a copy that shows it as others see it."""

    def checked(self, spec: Spec) -> "Traits":
        """With what the spec says of it. Raises UsageError for a start region that does not exist."""
        kind = spec.start_region or self.start_region
        if spec.python and kind == "any":  # our Polygon and Mask do not exist in another environment
            kind = ("box", "polygon", "mask")
        kinds = kind if kind and isinstance(kind, tuple) else [kind]
        if not all(one in (*START_REGIONS, "described") for one in kinds):
            raise UsageError(f"start_region is {kind!r}, but must be one of {', '.join(START_REGIONS)}.")
        return self._replace(start_region=kind)

    def start_box_under(self, scale: bool | None) -> str:
        """The rule for its start boxes, if the user has asked for scaled or unscaled ones, or for neither."""
        if scale is None or (scale and self.start_box != "enclosing"):
            return self.start_box
        return "scaled" if scale else "enclosing"


class Host(NamedTuple):
    """What a run's record says of the process in which the tracker ran."""

    versions: dict[str, str]
    device: str = ""
    gpus: int = 0
    """How many GPUs the tracker could use."""


class Instance(ABC):
    """A tracker that has been built, however it is reached."""

    traits: Traits
    process: Process

    def entered(self) -> AbstractContextManager[Any]:
        """The context within which it is called."""
        return nullcontext()

    def host(self) -> Host:
        return Host({})

    @abstractmethod
    def seed(self, seed: int) -> None: ...

    @abstractmethod
    def call(self, places: Any, frame: Frame | None, arriving: dict[str, Any], fresh: bool) -> Any:
        """One frame: start afresh on the `arriving` targets, or follow the known ones and add those.

        `places` tells `load_image` where each channel's image lies. Gives the answers by target, and the
        tracker's own time in seconds.
        """

    @abstractmethod
    def close(self) -> None: ...


class Answer(NamedTuple):
    region: Region | None = None
    confidence: float = float("nan")

    @classmethod
    def of(cls, value: Any) -> "Answer":
        """From what `update` returned for one target."""
        region, confidence = value, None
        if isinstance(value, tuple | list) and len(value) == 2 and not isinstance(value[0], Real):
            region, confidence = value
        try:
            return cls(as_region(region), float("nan" if confidence is None else confidence))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"update() returned {value!r:.200}, which is not (x, y, w, h), a polygon, a mask, None, "
                f"or a pair of that and a confidence: {error}"
            ) from None


def start_region(kind: str | tuple[str, ...], region: Region, box: Box, size: tuple[int, int]) -> object:
    """A private copy of the true `region`, as `Traits.start_region` asks for it. `box` stands for it."""
    own = type(region).__name__.lower()
    if kind == "described":  # for an adapter
        return {"kind": own, "box": box, "mask": region.to_array(size) if isinstance(region, Mask) else None}
    if isinstance(kind, tuple):
        kind = own if own in kind else kind[0]
    if kind == "box":
        return box
    if kind == "any":
        return as_region(region)
    import cv2

    if isinstance(region, Mask):
        if kind == "mask":
            return region.to_array(size)
        pixels = np.argwhere(region.to_array(size))[:, ::-1].astype(np.float32)
        return cv2.boxPoints(cv2.minAreaRect(pixels)).astype(float) + 0.5
    x, y, w, h = box
    corners = (
        region.points.copy()
        if isinstance(region, Polygon)
        else np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]])
    )
    if kind == "polygon":
        return corners
    bitmap = np.zeros(size[::-1], np.uint8)
    if isinstance(region, Polygon):
        cv2.fillPoly(bitmap, [np.rint(corners).astype(np.int32)], (1,))
    else:
        (left, top), (right, bottom) = np.maximum(np.rint(corners[::2]), 0).astype(int)
        bitmap[top:bottom, left:right] = 1
    return bitmap.astype(bool)
