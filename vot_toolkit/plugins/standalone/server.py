"""One tracker, imported, built and called. The same code serves it in any process and any environment."""

import importlib
import itertools
import math
import os
import pickle
import platform
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from . import importing
from .channel import SharedFrames
from .interfaces import Adapter, adapt, takes_frame, timed

_CHANNELS = ("color", "depth", "ir", "event", "all")
_SECONDS_UNANSWERED = 0.05
_SLOW = 0.003
"""While a tracker takes this many seconds for a frame, it is worth copying the next one meanwhile."""
_NUMBERS = itertools.repeat((float, int, np.number))
_PARAMETERS = {"init": 2, "update": 1, "add": 2, "step": 2}


class Server:
    """`hooks` is the module `sitecustomize`, and `seeding` its import hook."""

    def __init__(self, hooks: Any, seeding: Any) -> None:
        self._hooks, self._package, self.seed = hooks, "", seeding.seed
        self._frames, self._copier, self._slow = SharedFrames(), ThreadPoolExecutor(1), False
        self._noted: "set[str]" = set()  # noqa: UP037

    def handle(self, method: str, *arguments: Any) -> "tuple[Any, Any]":
        """What a method returns and None; or None and its error's kind, arguments and traceback."""
        try:
            return getattr(self, method)(*arguments), None
        except (Exception, SystemExit) as error:
            for kind in type(error).__mro__:
                if kind is importing.SpecError or kind.__module__ == "vot_toolkit.errors":
                    return None, (kind.__name__, error.args, "")
            summary = traceback.format_exception_only(type(error), error)[-1].strip().partition("\n")[0]
            trace = error.__traceback__
            while trace and trace.tb_next and trace.tb_frame.f_globals.get("__package__") == __package__:
                trace = trace.tb_next  # the tracker's own traceback begins below our frames
            return None, (
                "InputError",
                (summary[:500],),
                "".join(traceback.format_exception(type(error), error, trace)),
            )

    def load(self, source: Any, attribute: str, folders: "list[str]") -> None:
        """`source` is a file, a repository or a module's name; or else the class itself, perhaps pickled."""
        sys.path[:0] = folders
        self._package = source.partition(".")[0] if isinstance(source, str) else ""
        source = pickle.loads(source) if isinstance(source, bytes) else source
        self._factory = source if callable(source) else importing.import_class(source, attribute)
        self._note_modules()

    def build(self, params: Any, interface: "str | None", defaults: "dict[str, Any]") -> "dict[str, Any]":
        """Gives the tracker's own values for the traits in `defaults`."""
        params = pickle.loads(params) if isinstance(params, bytes) else params
        tracker = self._tracker = adapt(importing.build(self._factory, params), interface)
        self._framed = {
            name
            for name, count in _PARAMETERS.items()
            if callable(getattr(tracker, name, None)) and takes_frame(getattr(tracker, name), count)
        }
        traits = {name: getattr(tracker, name, default) for name, default in defaults.items()}
        # Many a tracker has an attribute `channels` of another meaning, such as its number of features.
        asked = [traits["channels"]] if isinstance(traits["channels"], str) else traits["channels"]
        ours = isinstance(asked, (tuple, list)) and any(str(name) in _CHANNELS for name in asked)
        traits.update(channels=tuple(asked) if ours else (), takes_frame=bool(self._framed), batch=False)
        if not isinstance(tracker, Adapter):
            traits.update(interface="native", start_box=defaults["start_box"], plain_files=False)
        self._by_channel, self._multi_target = ours, traits["multi_target"]
        return traits

    def call(self, places: Any, frame: Any, arriving: "dict[str, Any]", fresh: bool) -> "tuple[Any, float]":
        """One frame: start afresh on the `arriving` targets, or follow the known ones and add those."""
        if fresh:
            self._target = next(iter(arriving))
            start = arriving if self._multi_target else arriving[self._target]
            return {}, self._call("init", self._images(places), frame, start).seconds
        if arriving and hasattr(self._tracker, "step") and isinstance(self._tracker, Adapter):
            value, seconds = self._call("step", self._images(places), frame, arriving)
        elif arriving and not hasattr(self._tracker, "add"):
            raise AttributeError(
                "A target arrives after the start, so the tracker needs add(image, regions)."
            )
        else:
            value, seconds = self._call("update", self._images(places), frame)
            seconds += self._call("add", self._images(places), frame, arriving).seconds if arriving else 0
        return value if self._multi_target else {self._target: value}, seconds

    def follow(self, store: str, steps: "list[Any]") -> "tuple[list[Any], Any]":
        """Track through several frames, to spare a cheap tracker a message for each, until its time is up.

        A step is a frame's number, places and Frame, and the core that a box must overlap if it is surely to
        be no failure. Gives the box, confidence and seconds of each such answer. Any other answer ends it,
        and is given second, as `call` gives it.
        """
        sure: "list[Any]" = []  # noqa: UP037
        deadline, copying = time.perf_counter() + _SECONDS_UNANSWERED, None
        for (index, places, frame, core), following in zip(steps, [*steps[1:], None]):
            self._frames.mark(store, index)
            images = copying.result() if copying else self._images(places)
            copying = self._copier.submit(self._images, following[1]) if following and self._slow else None
            value, seconds = self._call("update", images, frame)
            self._slow, copy = seconds > _SLOW, _copy_of_box(value)
            if not copy or (core and not surely_overlaps(copy[0], core)):
                return sure, ({self._target: copy or value}, seconds)
            sure.append((*copy, max(seconds, 1e-9)))
            if time.perf_counter() > deadline:
                break
        return sure, None

    def host(self) -> "tuple[dict[str, str], str, int]":
        """The libraries' versions, the device, and how many GPUs the tracker could use."""
        self._note_modules()
        versions = {"python": platform.python_version()}
        for name in filter(sys.modules.get, ("numpy", "cv2", "torch")):
            versions[name] = str(getattr(sys.modules[name], "__version__", ""))
        cuda, device = getattr(sys.modules.get("torch"), "cuda", None), "cpu"
        if cuda and cuda.is_initialized():
            device = f"cuda:{os.environ.get('CUDA_VISIBLE_DEVICES', 0)} ({cuda.get_device_name()})"
        return versions, device, cuda.device_count() if cuda else 0

    def variables(self, modules: "list[str]") -> Any:
        """What the user's modules hold after their import. It is asked only in the toolkit's environment."""
        return importlib.import_module("vot_toolkit.plugins.livecode").imported_variables(
            modules, self._factory
        )

    def close(self) -> None:
        self._copier.shutdown()
        getattr(vars(self).pop("_tracker", None), "close", lambda: None)()

    def _images(self, places: Any) -> Any:
        return {channel: place and self._frames.image(place) for channel, place in places.items()}

    def _call(self, name: str, images: Any, frame: Any, *arguments: Any) -> Any:
        extra = {"frame": frame} if name in self._framed else {}
        image = images if self._by_channel else images["color"]
        return timed(getattr(self._tracker, name), image, *arguments, **extra)

    def _note_modules(self) -> None:
        """Adds what the audit hook leaves out: the tracker's own package, if that is an installed one."""
        for name in sys.modules.keys() - self._noted:
            self._noted.add(name)
            own = name.partition(".")[0] == self._package
            if own or not hasattr(sys, "addaudithook"):
                path = getattr(sys.modules[name], "__dict__", {}).get("__file__")
                if path and (own or self._hooks.is_users(os.path.abspath(path))):
                    self._hooks.note(os.path.abspath(path))


def surely_overlaps(box: Any, core: "list[float]") -> bool:
    """Whether a box that is not thin or huge reaches well into the core of the true region."""
    x, y, w, h = box
    left, top, right, bottom = core
    solid = 6 < w < 1e5 and 6 < h < 1e5 and left < right and top < bottom
    return solid and x + 3 < right and left < x + w - 3 and y + 3 < bottom and top < y + h - 3


def _copy_of_box(value: Any) -> Any:
    """A copy of an answer that is a sound box and perhaps a confidence, as a tracker may reuse its list."""
    box, confidence = value if isinstance(value, (tuple, list)) and len(value) == 2 else (value, None)
    confidence = math.nan if confidence is None else confidence
    flat = isinstance(box, (tuple, list)) or (isinstance(box, np.ndarray) and box.ndim == 1)
    if not (flat and len(box) == 4 and all(map(isinstance, (*box, confidence), _NUMBERS))):
        return None
    x, y, w, h = box = tuple(map(float, box))
    return (box, float(confidence)) if w > 0 and h > 0 and math.isfinite(x + y + w + h) else None
