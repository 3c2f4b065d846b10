"""The client side of TraX versions 1 to 4, as an ordinary tracker."""

import re
import time
from typing import Any

from ...errors import InputError, UsageError
from ..contract import Frame, Instance, Traits
from ..processes import Process
from ..specs import Spec
from .connection import Connection
from .images import FORMATS, Images
from .messages import KEY, REGIONS, Message, format_region, parse_region

_CHANNELS = ("color", "depth", "ir")
"""In the order in which a message holds their images."""


class TraxTracker(Instance):
    """The spec's parameters replace `{name}` in the command, and are sent as properties at each start."""

    _targets: list[str]
    """The targets that its process follows, in the order of its answers."""

    def __init__(self, spec: Spec, seed: int, process: Process) -> None:
        self._spec, self._seed, self.process = spec, seed, process
        self._properties = tuple((name, str(value)) for name, value in spec.params.items())
        for name, value in self._properties:
            if not KEY.fullmatch(name) or not value.isascii():
                raise UsageError(
                    f"TraX cannot carry the parameter {name}={value}. A name is up to 64 letters, digits, "
                    "dots and underscores, and a value is ASCII."
                )
        self._agree(self._connect())

    def seed(self, seed: int) -> None:
        """The seed applies from its next process."""
        self._seed = seed

    def call(self, places: Any, frame: Frame | None, arriving: dict[str, Any], fresh: bool) -> Any:
        assert frame and frame.paths
        if fresh and self._targets and (self._spec.program.restart or self.traits.starts_late):
            self._connection.close()
            self._connect()
        images = tuple(one.argument(places[name], frame.paths[name]) for name, one in self._images.items())
        regions, properties = list(map(format_region, arriving.values())), self._properties if fresh else ()
        if fresh and self._version < 4:
            messages = [Message("initialize", (*images, *regions), properties)]
        else:
            messages = (
                [Message("initialize")] if fresh and self._targets else []
            )  # forgets the earlier targets
            messages += [Message("initialize", (region,)) for region in regions]
            messages.append(Message("frame", images, properties))
        self._targets = list(arriving) if fresh else [*self._targets, *arriving]
        data, began = b"".join(message.encode() for message in messages), time.perf_counter()
        self._connection.send(data)
        states = {target: self._connection.receive("state") for target in self._targets}
        seconds = time.perf_counter() - began
        return {target: _answer(state) for target, state in states.items()}, seconds

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> dict[str, str]:
        """Start its process, and give the properties of its hello."""
        self._connection, self._targets = Connection(self._spec, self._seed, self.process), []
        return dict(self._connection.receive("hello").properties)

    def _agree(self, hello: dict[str, str]) -> None:
        def offered(key: str, default: str) -> list[str]:
            return re.findall(r"\w+", hello.get(f"trax.{key}") or default)

        regions, images = offered("region", "rectangle"), offered("image", "path")
        channels, version = offered("channels", "color"), hello.get("trax.version", "1")
        start_region = tuple(ours for theirs, ours in REGIONS.items() if theirs in regions)
        image_format = next((name for name in FORMATS if name in images), None)
        if version not in ("1", "2", "3", "4"):
            raise InputError(f"speaks TraX version {version}, but only versions 1 to 4 are known")
        if not start_region or not image_format or not set(channels) <= set(_CHANNELS):
            raise InputError(
                f"asks for {'/'.join(regions)} regions and {'+'.join(channels)} images as "
                f"{'/'.join(images)}, but can get only {'/'.join(REGIONS)} regions and "
                f"{'/'.join(_CHANNELS)} images as {'/'.join(FORMATS)}"
            )
        self._version = int(version)
        self._images = {
            name: Images(image_format, self.process.working_folder())
            for name in _CHANNELS
            if name in channels
        }
        self.traits = Traits(
            deterministic=self._spec.program.deterministic,
            start_region=start_region,
            reusable=self._spec.program.reusable,
            reads_files=image_format != "memory",
            # The VOT wrappers take only one start, and answer it before the tracker has seen it.
            starts_late="vot" in hello,
            channels=tuple(self._images),
            multi_target=version == "4" and hello.get("trax.multiobject", "0") not in ("0", "false"),
            interface=f"TraX {version}",
            start_box="enclosing",
        )


def _answer(state: Message) -> tuple[Any, float]:
    region, confidence = "".join(state.arguments[:1]), dict(state.properties).get("confidence")
    try:
        return parse_region(region), float(confidence or "nan")
    except ValueError as error:
        shown = state.encode().decode().strip()[:200]
        raise InputError(f"sent {shown}, which is no region and confidence: {error}") from None
