"""A dataset is a set of videos, and perhaps a selection of their targets."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..errors import InputError, lookup
from .presets import Preset
from .sequence import Sequence

_SAMPLED_VIDEOS, _SAMPLED_BYTES = 16, 1 << 20


@dataclass(frozen=True, eq=False)
class Dataset:
    """A container of one-target sequences, indexed by name or position. `videos` has them whole."""

    path: Path
    sequences: tuple[Sequence, ...]
    all_videos: tuple[Sequence, ...]
    """The videos before any selection."""
    preset: Preset | None = None
    notes: tuple[str, ...] = ()
    protocol: str | None = None
    """The protocol of its preset or else, if they agree, of the benchmarks that it is laid out like."""
    title: str = ""
    """What to call it, if it is no known benchmark, in place of its folder's name."""
    preset_asked: bool = False
    """The user named the preset, so its convention comes before the one that stored runs were made under."""

    @classmethod
    def of_videos(cls, path: Path, videos: Iterable[Sequence]) -> "Dataset":
        videos = tuple(videos)
        return cls(path, tuple(sequence for video in videos for sequence in video.split()), videos)

    def __len__(self) -> int:
        return len(self.sequences)

    def __iter__(self) -> Iterator[Sequence]:
        return iter(self.sequences)

    def __getitem__(self, key: int | str) -> Sequence:
        return lookup("sequence", key, self._by_name) if isinstance(key, str) else self.sequences[key]

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.extent}>"

    @cached_property
    def _by_name(self) -> dict[str, Sequence]:
        return {sequence.name: sequence for sequence in self}

    @cached_property
    def videos(self) -> tuple[Sequence, ...]:
        """The selected videos, each with its selected targets."""
        videos = []
        for video in self.all_videos:
            targets = {k: t for k, t in video.targets.items() if (t.name or video.name) in self._by_name}
            if len(targets) == len(video.targets):
                videos.append(video)
            elif targets:
                shorter = max(target.first + len(target.truth) for target in targets.values())
                channels = video.channels
                if shorter < len(video):
                    channels = {name: frames.part(0, shorter) for name, frames in channels.items()}
                videos.append(replace(video, channels=channels, targets=targets))
        return tuple(videos)

    @cached_property
    def all_lengths(self) -> dict[str, int]:
        """Each sequence's length before any selection, so that a selection keeps its EAO interval."""
        return {
            target.name or video.name: len(target.truth)
            for video in self.all_videos
            for target in video.targets.values()
        }

    @property
    def name(self) -> str:
        return self.preset.title if self.preset and not self.preset.family else self.title or self.path.name

    @property
    def extent(self) -> str:
        """Its size in words, such as "60 sequences" or, for a selection, "12 of 60 sequences"."""
        total = max(len(self.all_lengths), self.preset.count if self.preset else 0)
        count = f"{len(self)} of {total}" if len(self) < total else str(total)
        return f"{count} sequences" if total > 1 else f"{count} sequence"

    @cached_property
    def identity(self) -> str:
        """A short checksum of the sequences' names and lengths, and of a frame from each of some videos.

        It is the same for a moved or copied dataset, and for a selection.
        """
        checksum = hashlib.sha256(repr(sorted(self.all_lengths.items())).encode())
        videos = sorted(self.all_videos, key=lambda video: video.name)
        for video in videos[:: -(-len(videos) // _SAMPLED_VIDEOS) or 1]:
            for frames in video.channels.values():
                with suppress(OSError, InputError):  # missing frames are reported before a run
                    if files := frames.files():
                        with open(files[len(files) // 2], "rb") as file:
                            checksum.update(file.read(_SAMPLED_BYTES))
        return checksum.hexdigest()[:8]

    def select(self, names: Iterable[str]) -> "Dataset":
        """Keep the sequences of these names. The name of a video stands for all its targets."""
        groups: dict[str, list[Sequence]] = {}
        for sequence in self:
            groups.setdefault(sequence.video, []).append(sequence)
        groups |= {sequence.name: [sequence] for sequence in self}
        chosen = {sequence for name in names for sequence in lookup("sequence", name, groups)}
        return replace(self, sequences=tuple(sequence for sequence in self if sequence in chosen))
