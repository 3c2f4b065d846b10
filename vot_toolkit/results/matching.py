"""Which sequence the name of a result file or folder stands for."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from ..datasets import Dataset, loose
from .formats import ENDINGS

_NUMBERED = re.compile(r"(.+)_(\d{3}|\d{8})")
_SEPARATOR = re.compile(r"[-_. ]")
_SIDE_FILE = re.compile(
    r"_(times?|fps|logs?|confidences?|conf|scores?|all_boxes|all_scores|object_presence_scores?)$", re.I
)


class Match(NamedTuple):
    """The parts of a name such as `uav_boat-1_002`."""

    sequence: str
    rank: int
    """0 if the sequence's name is written exactly, and more the less alike it is."""
    spelling: str
    """The name without its number."""
    affix: str = ""
    """What stands before or after the sequence's name, with its separator: `uav_`, `_KCF`."""
    number: str = ""
    """3 digits for a repetition, or 8 for an anchor."""


class Matcher:
    """Matches names to a dataset's sequences, and remembers the answers, since trackers share them."""

    def __init__(self, dataset: Dataset) -> None:
        names = list(dataset.all_lengths)
        self.videos = {video.name: video for video in dataset.all_videos}
        self.video_of = {
            target.name or video.name: video.name
            for video in dataset.all_videos
            for target in video.targets.values()
        }
        # got10k calls OTB's Human4-2 just Human4, since its first target is not annotated.
        seconds = [name for name in names if name.endswith("-2") and f"{name[:-1]}1" not in self.video_of]
        self._spellings: list[tuple[Callable[[str], str], dict[str, str | None]]] = [
            (str, _index(names, str)),
            (str.lower, _index(names, str.lower)),
            (loose, _index(names, loose)),
            (_squeezed, _index(names, _squeezed)),
            (loose, _index(seconds, lambda name: loose(name[:-2]))),
        ]
        self.file, self.stem = cache(self._file), cache(self._stem)

    def _file(self, name: str) -> Match | None:
        stem, dot, ending = name.rpartition(".")
        return self.stem(stem) if dot + ending.lower() in ENDINGS else None

    def _stem(self, stem: str) -> Match | None:
        readings = [(stem, "")]
        if numbered := _NUMBERED.fullmatch(stem):
            readings.append((numbered[1], numbered[2]))
        found = [Match(*one, text, "", number) for text, number in readings if (one := self._sequence(text))]
        if found or _SIDE_FILE.search(stem):
            return min(found, key=lambda match: match.rank, default=None)
        for text, number in reversed(readings):
            cuts = [separator.start() for separator in _SEPARATOR.finditer(text)]
            splits = [(text[cut + 1 :], text[: cut + 1]) for cut in cuts]
            splits += [(text[:cut], text[cut:]) for cut in cuts]
            for core, affix in sorted(splits, key=lambda split: len(split[1])):
                if one := self._sequence(core):
                    return Match(*one, text, affix, number)
        return None

    def occur_in(self, names: Iterable[str]) -> bool:
        """Whether most of the videos' names are somewhere in these names."""
        text = _squeezed("/".join(names))
        return 2 * sum(_squeezed(video) in text for video in self.videos) > len(self.videos)

    def _sequence(self, text: str) -> tuple[str, int] | None:
        text = unquote(text)
        for rank, (key, sequences) in enumerate(self._spellings):
            if name := sequences.get(key(text)):
                return name, rank
        return None


def _squeezed(name: str) -> str:
    return _SEPARATOR.sub("", name).lower()


def _index(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str | None]:
    """The names by their keys; None where several share one, since then it stands for neither."""
    index: dict[str, str | None] = {}
    for name in names:
        index[key(name)] = None if key(name) in index else name
    return index
