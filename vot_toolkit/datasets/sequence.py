"""A sequence is a video with named channels and one or more targets."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..regions import Region, Trajectory
from .frames import Frames, as_colour

ANCHOR_SPACING = 50
CHANNELS = ("color", "depth", "ir", "event")


@dataclass(frozen=True, eq=False)
class Target:
    """One object's ground truth over N frames."""

    truth: Trajectory
    """A frame whose truth is not known holds the marker `Kind.SKIPPED`."""
    absent: np.ndarray | None = None
    """(N,) flags for frames without the target. Conventions tell them from empty regions in `truth`."""
    prompt: str | None = None
    """The target's description in words."""
    name: str = ""
    """The name of the sequence that has only this target, where that is not the video's name."""
    first: int = 0
    """The video's frame at which `truth` begins."""
    other_truths: tuple[Trajectory, ...] = ()
    """The ground truths of further channels, N frames each."""
    start_mask: Region | None = None
    """A run from frame 0 starts from this region, where the benchmark gives one beside its boxes."""
    withheld: bool = False
    """Only the region to start from is public, so the target can be tracked but not scored."""
    covered: np.ndarray | None = None
    """(N,) flags for the frames whose GOT-10k cover label is 0."""

    @cached_property
    def visible(self) -> np.ndarray:
        """(N,) whether the frame shows the target."""
        return self.truth.present if self.absent is None else self.truth.present & ~self.absent


@dataclass(frozen=True, eq=False)
class Sequence:
    """A video of N frames. `truth`, `visible` and the like need it to have one target; see `split`."""

    name: str
    channels: dict[str, Frames]
    """The frames by the names in `CHANNELS`. It is empty when only the annotations are at hand."""
    targets: dict[str, Target]
    """The targets by their ids."""
    tags: dict[str, np.ndarray] = field(default_factory=dict)
    """Attributes of frames, (N,) booleans each."""
    attributes: tuple[str, ...] = ()
    """Attributes of the whole sequence."""
    attribute_flags: tuple[bool, ...] = ()
    """The flags that `attributes` came from, where the files do not name them."""
    ignore: Trajectory | None = None
    """The pixels of each frame that count for no target."""
    evaluated: np.ndarray | None = None
    """(N,) flags for the frames that are scored, where the benchmark does not score them all."""
    fps: float | None = None
    stated_size: tuple[int, int] | None = None
    stated_anchors: np.ndarray | None = None
    """(N,) positive where a forward run starts, and negative for a backward one."""
    video: str = ""
    """The name of the video that it shows, which is the unit of resampling and splitting."""
    first: int = 0
    """The video's frame at which it begins."""
    result_folder: str = ""
    """The folder of its run files, where the targets of one video share it; else its own name."""
    benchmark: str = ""
    """The name of the preset that its files state."""
    layout: str = ""
    """The way its files lie, where that is typical of some benchmarks; see `Preset.layout`."""

    @classmethod
    def single(
        cls, name: str, target: Target | Trajectory, frames: Frames | None = None, **fields: Any
    ) -> "Sequence":
        """Make a sequence of one target and, if there are frames, one colour channel."""
        target = target if isinstance(target, Target) else Target(target)
        return cls(name, {} if frames is None else {"color": frames}, {"1": target}, **fields)

    def __post_init__(self) -> None:
        object.__setattr__(self, "video", self.video or self.name)
        if len(self.targets) == 1 and not self.target.name:
            object.__setattr__(self, "result_folder", self.result_folder or self.name)
        for target in self.targets.values():
            name, length = target.name or self.name, len(target.truth)
            if not length:
                raise InputError(f"The ground truth of {name} is empty.")
            for label, values in (
                ("absent flags", target.absent),
                ("cover labels", target.covered),
                ("lines in its ignore mask", self.ignore),
                *(("in another channel", truth) for truth in target.other_truths),
            ):
                if values is not None and len(values) != length:
                    raise InputError(f"{name} has {length} annotations but {len(values)} {label}.")

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        targets = f", {len(self.targets)} targets" if len(self.targets) > 1 else ""
        return f"<Sequence {self.name}: {len(self)} frames{targets}>"

    @cached_property
    def _length(self) -> int:
        return max(target.first + len(target.truth) for target in self.targets.values())

    def split(self) -> list["Sequence"]:
        """Give one sequence for each target, in the order of `targets`. None refers to the other targets."""
        if len(self.targets) == 1 and not self.target.name:
            return [self]
        sequences = []
        for key, target in self.targets.items():
            channels, stop = self.channels, target.first + len(target.truth)
            if len(target.truth) < len(self):
                channels = {name: frames.part(target.first, stop) for name, frames in channels.items()}
            alone = {key: replace(target, name="", first=0)}
            sequences.append(
                replace(self, name=target.name, channels=channels, targets=alone, first=target.first)
            )
        return sequences

    @cached_property
    def target(self) -> Target:
        """The only target."""
        if len(self.targets) != 1:
            raise InputError(f"{self.name} has {len(self.targets)} targets. Take them one by one: split().")
        return next(iter(self.targets.values()))

    @property
    def truth(self) -> Trajectory:
        return self.target.truth

    @property
    def visible(self) -> np.ndarray:
        return self.target.visible

    @property
    def absent(self) -> np.ndarray | None:
        return self.target.absent

    @property
    def covered(self) -> np.ndarray | None:
        return self.target.covered

    @property
    def prompt(self) -> str | None:
        return self.target.prompt

    @property
    def other_truths(self) -> tuple[Trajectory, ...]:
        return self.target.other_truths

    @property
    def withheld(self) -> bool:
        return any(target.withheld for target in self.targets.values())

    def start(self, index: int) -> Region | None:
        """Give the region that a run starts from on this frame; None if the frame has no target."""
        mask = self.target.start_mask
        return mask if index == 0 and mask is not None else self.truth[index]

    @cached_property
    def frames(self) -> Frames | None:
        """The colour frames. A video without that channel shows its first one in their place."""
        if "color" in self.channels:
            return self.channels["color"]
        return next(map(as_colour, self.channels.values()), None)

    @cached_property
    def size(self) -> tuple[int, int]:
        """(W, H), from the metadata or the first frame's header."""
        if self.stated_size:
            return self.stated_size
        if not self.frames:
            raise InputError(
                f"The image size of {self.name} is unknown, and overlap is clipped to it. Supply the "
                "frames, or add the lines width=… and height=… to a file named 'sequence' beside its "
                "groundtruth.txt (in pysot's JSON, the keys width and height)."
            )
        return self.frames.size()

    def image(self, index: int, channel: str = "color") -> np.ndarray:
        """Decode a frame as RGB uint8 (H, W, 3). Depth comes as it is stored, usually uint16 (H, W)."""
        if self.frames is None:
            raise InputError(f"{self.name} has annotations but no frames.")
        if channel == "color":
            return self.frames.read(index)
        if channel not in self.channels:
            raise InputError(f"{self.name} has no {channel} channel, only {listing(self.channels)}.")
        return self.channels[channel].read(index)

    def frame_problem(self, channels: Collection[str] = CHANNELS) -> str | None:
        """Say why a tracker that takes these channels cannot run on this sequence, if it cannot."""
        if self.frames is None:
            return (
                f"{self.name} has {len(self)} annotations but 0 frames. Running a tracker needs the images."
            )
        sources = self.channels | {"color": self.frames}
        for frames in (sources[name] for name in channels if name in sources):
            try:
                count = len(frames)
            except InputError as error:
                return str(error)
            if count != len(self):
                return (
                    f"{self.name} has {len(self)} annotations but {count} frames in "
                    f"{frames.location}. Each frame needs exactly one line."
                )
        for target in self.targets.values():
            if not target.visible.any():
                return f"{target.name or self.name} has no frame with a target to start from."
        return None

    @cached_property
    def anchors(self) -> dict[int, np.ndarray]:
        """For each anchor, the frames of its run in order."""
        if self.stated_anchors is not None and self.stated_anchors.any():
            forward = {
                int(frame): self.stated_anchors[frame] > 0 for frame in np.flatnonzero(self.stated_anchors)
            }
        else:
            seen = np.flatnonzero(self.visible)
            nearest = np.unique(np.searchsorted(seen, np.arange(0, len(self), ANCHOR_SPACING)))
            forward = {
                int(frame): frame <= len(self) - 1 - frame for frame in seen[nearest[nearest < len(seen)]]
            }
        return {f: np.arange(f, len(self)) if ahead else np.arange(f, -1, -1) for f, ahead in forward.items()}

    @cached_property
    def digest(self) -> str:
        """A checksum of the regions that runs depend on. Stored records hold it, so it must stay stable."""
        arrays = []
        for target in self.targets.values():
            arrays += [target.visible, *_arrays(target.truth)]
            if target.start_mask is not None:
                arrays += _arrays(Trajectory.from_regions([target.start_mask]))
        if self.stated_anchors is not None:
            arrays.append(self.stated_anchors)
        return hashlib.sha256(b"".join(array.astype("<f8").tobytes() for array in arrays)).hexdigest()[:16]


def _arrays(regions: Trajectory) -> list[np.ndarray]:
    polygons = [] if regions.polygons is None else [regions.polygons]
    return [regions.kinds, regions.boxes, *(mask.lengths for mask in regions.masks.values()), *polygons]
