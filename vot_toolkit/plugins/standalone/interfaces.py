"""Other toolkits' tracker interfaces, presented as ours."""

import inspect
import time
from typing import Any, NamedTuple

import numpy as np

from .importing import SpecError


class Timed(NamedTuple):
    """What a wrapper returns, so that only the wrapped tracker's own call counts as its time."""

    value: Any
    seconds: float


def timed(method: Any, *arguments: Any, **keywords: Any) -> Timed:
    began = time.perf_counter()
    value = method(*arguments, **keywords)
    return value if isinstance(value, Timed) else Timed(value, time.perf_counter() - began)


class Adapter:
    interface: str
    start_box = "scaled"

    def __init__(self, tracker: Any) -> None:
        self.tracker = tracker
        self.deterministic = getattr(tracker, "deterministic", getattr(tracker, "is_deterministic", False))
        self.reusable = getattr(tracker, "reusable", False)
        self.close = getattr(tracker, "close", lambda: None)


class _DictAdapter(Adapter):
    """For trackers that answer with a dict, which may hold a mask or a polygon beside the box."""

    start_region = "described"
    keys: "dict[str, str]"
    """The interface's keys for a box, a polygon, a mask and the confidence."""
    _truth: str

    def _read(self, reply: Timed) -> Timed:
        """The kind of region that the ground truth has, or else the most exact one."""
        # Insisting on the interface's own key also confirms that the colour order was the right one.
        if not isinstance(reply.value, dict) or self.keys["box"] not in reply.value:
            raise SpecError(
                f"{type(self.tracker).__name__} was taken for a {self.interface} tracker, whose track() "
                f"returns a dict with '{self.keys['box']}', but it returned {reply.value!r:.100}. {_ADVICE}"
            )
        regions = (reply.value.get(self.keys.get(kind)) for kind in (self._truth, "mask", "polygon", "box"))
        region = next((region for region in regions if region is not None), None)
        return Timed((region, reply.value.get(self.keys["confidence"])), reply.seconds)


class Got10k(Adapter):
    """RGB PIL images, and boxes as arrays."""

    interface = start_box = "got10k"

    def __init__(self, tracker: Any) -> None:
        from PIL import Image

        super().__init__(tracker)
        self._picture = Image.fromarray

    def init(self, image: np.ndarray, box: Any) -> Timed:
        return timed(self.tracker.init, self._picture(image), np.array(box))

    def update(self, image: np.ndarray) -> Timed:
        return timed(self.tracker.update, self._picture(image))


class Pysot(_DictAdapter):
    """BGR arrays."""

    interface = start_box = "pysot"
    keys = {"box": "bbox", "polygon": "polygon", "mask": "mask", "confidence": "best_score"}  # noqa: RUF012

    def init(self, image: np.ndarray, start: Any) -> Timed:
        self._truth = start["kind"]
        return timed(self.tracker.init, _bgr(image), list(start["box"]))

    def update(self, image: np.ndarray) -> Timed:
        return self._read(timed(self.tracker.track, _bgr(image)))


class Pytracking(_DictAdapter):
    """RGB arrays, and an `info` dict that carries the start box and mask, and then the previous output."""

    interface, start_box = "pytracking", "got10k"
    keys = {"box": "target_bbox", "mask": "segmentation", "confidence": "object_presence_score"}  # noqa: RUF012

    def init(self, image: np.ndarray, start: Any) -> Timed:
        self._truth, info = start["kind"], {"init_bbox": list(start["box"])}
        if self._truth == "mask":
            info["init_mask"] = start["mask"].astype(np.uint8)
        reply = timed(self.tracker.initialize, image, info)
        self._output = reply.value or {}
        self._takes_info = _accepts(self.tracker, "track", 2)
        return reply

    def update(self, image: np.ndarray) -> Timed:
        info = [{"previous_output": self._output}] if self._takes_info else []
        reply = timed(self.tracker.track, image, *info)
        self._output = reply.value
        return self._read(reply)


class VotPython(Adapter):
    """vot-toolkit's `python` protocol: a frame's file, and regions that are paired with their properties."""

    interface, start_box, start_region, channels = "vot", "enclosing", ("box", "polygon", "mask"), ("all",)
    plain_files = True

    def __init__(self, tracker: Any) -> None:
        super().__init__(tracker)
        self.multi_target = bool(getattr(tracker, "multiobject", False))

    def init(self, images: Any, start: Any, frame: Any) -> Timed:
        self._targets = list(start) if self.multi_target else []
        method = getattr(self.tracker, "init", None) or self.tracker.initialize
        new = list(map(_paired, start.values())) if self.multi_target else _paired(start)
        return self._call(method, images, new, frame)

    def update(self, images: Any, frame: Any) -> Timed:
        return self.step(images, {}, frame)

    def step(self, images: Any, arriving: Any, frame: Any) -> Timed:
        """It takes a frame and the targets that arrive on it in one call."""
        self._targets += arriving
        value, seconds = self._call(self.tracker.update, images, list(map(_paired, arriving.values())), frame)
        answers = [
            (one[0], one[1].get("confidence"))
            if isinstance(one, tuple) and isinstance(one[-1], dict)
            else one
            for one in (value if self.multi_target else [value])
        ]
        return Timed(dict(zip(self._targets, answers)) if self.multi_target else answers[0], seconds)

    def _call(self, method: Any, images: Any, new: Any, frame: Any) -> Timed:
        if len(images) == 1 and frame.path is None:
            raise SpecError("It takes image files, but this sequence is a video. Extract its frames.")
        arguments: Any = (images if len(images) > 1 else str(frame.path), new, {})
        return timed(method, *arguments[: len(inspect.signature(method).parameters)])


def _paired(region: Any) -> Any:
    if not isinstance(region, np.ndarray):
        return tuple(region), {}
    return region.astype(np.uint8) if region.dtype == bool else list(map(tuple, region.tolist())), {}


class Interface(NamedTuple):
    start: str
    step: str
    adapter: Any


INTERFACES = {
    "native": Interface("init", "update", lambda tracker: tracker),
    "got10k": Interface("init", "update", Got10k),
    "pysot": Interface("init", "track", Pysot),
    "pytracking": Interface("initialize", "track", Pytracking),
}
_ADVICE = f"State which with interface={'|'.join(INTERFACES)}; native is init() and update() on RGB arrays."


def adapt(tracker: Any, interface: "str | None") -> Any:
    """The tracker with our interface. Its own is recognised if it is not stated."""
    if interface == "vot":  # it comes only from trackers.ini, and its methods have several forms
        return VotPython(tracker)
    name = interface or _recognise(tracker)
    start, step, adapter = INTERFACES[name]
    lacking = [method for method in (start, step) if not callable(getattr(tracker, method, None))]
    if lacking:
        raise SpecError(
            f"{type(tracker).__name__} needs the methods {start}(image, box) and {step}(image) of the {name} "
            f"interface, but lacks {' and '.join(lacking)}."
        )
    return adapter(tracker)


def _recognise(tracker: Any) -> str:
    if str(getattr(tracker, "interface", "")) in INTERFACES:
        return tracker.interface
    fitting = [
        name
        for name, (start, step, _) in INTERFACES.items()
        if _accepts(tracker, start, 2)
        and (_accepts(tracker, step, 1) or (name == "pytracking" and _accepts(tracker, step, 2)))
    ]
    if "got10k" in fitting:  # its methods are ours; what its base class adds tells them apart
        if hasattr(tracker, "is_deterministic") and hasattr(tracker, "name"):
            return "got10k"
        fitting.remove("got10k")
    packages = {base.__module__.partition(".")[0] for base in type(tracker).__mro__}
    fitting = [name for name in fitting if name in packages] or fitting
    if len(fitting) > 1:
        raise SpecError(
            f"{type(tracker).__name__} has the methods of the {' and '.join(fitting)} interfaces, which "
            f"differ in the images that they get. {_ADVICE}"
        )
    return fitting[0] if fitting else "native"


def _accepts(tracker: Any, method: str, count: int) -> bool:
    """Whether it has such a method that can be called with `count` arguments, and perhaps `frame`."""
    try:
        function = getattr(tracker, method)
        inspect.signature(function).bind(
            *range(count), **{"frame": 0} if takes_frame(function, count) else {}
        )
    except (AttributeError, TypeError, ValueError):
        return False
    return True


def takes_frame(method: Any, position: int) -> bool:
    """Whether a parameter from `position` on is named `frame`. The image itself is often called that."""
    return "frame" in list(inspect.signature(method).parameters)[position:]


def _bgr(image: np.ndarray) -> np.ndarray:
    """Contiguous, as OpenCV needs it, and several times quicker than copying a reversed view."""
    swapped = image.copy()
    swapped[..., 0], swapped[..., 2] = image[..., 2], image[..., 0]
    return swapped
