"""The known benchmarks, as data."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Preset:
    title: str
    protocol: str
    convention: str
    count: int = 0
    """Sequences in the benchmark; 0 if that depends on the split."""
    eao_interval: tuple[int, int] | None = None
    repetitions: int = 1
    note: str = ""
    measures: Mapping[str, str] = field(default_factory=dict)
    """The labels that its papers give the measures, by key, in the order of their tables."""
    attributes: tuple[str, ...] = ()
    """The names of the attribute flags, in the order of its files."""
    pytracking: str = ""
    """The name that pytracking and the OSTrack line have for it."""
    prefix: str = ""
    """What those toolkits put before the names of its result files."""
    experiment: str = ""
    """The folder of its runs in the official toolkit, where that is not the protocol's."""
    family: bool = False
    """It is a set of rules and not a fixed set of videos, so a dataset keeps its folder's name."""

    @property
    def name(self) -> str:
        return loose(self.title)


@cache
def loose(name: str) -> str:
    """A name without the case and punctuation that toolkits disagree on. car1_1 stays apart from car11."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[-_. ]+", "-", name)).lower()


_OLD = "This challenge used an older rasteriser. It is scored with `exact`, so published figures differ."
PRESETS = {
    preset.name: preset
    for preset in (
        Preset("VOT2013", "reset", "exact", 16, None, 15, _OLD),
        Preset("VOT2014", "reset", "exact", 25, None, 15, _OLD),
        Preset("VOT2015", "reset", "exact", 60, (108, 371), 15, _OLD),
        Preset("VOT2016", "reset", "pysot", 60, (108, 371), 15),
        Preset("VOT2017", "reset", "pysot", 60, (100, 356), 15),
        Preset("VOT2018", "reset", "pysot", 60, (100, 356), 15),
        Preset("VOT2019", "reset", "pysot", 60, (46, 291), 15),
        Preset("VOT2020", "anchors", "vot-python", 60, (115, 755)),
        Preset("VOT2021", "anchors", "vot-python", 60, (115, 755)),
        Preset("VOT2022", "anchors", "vot-python", 62, (115, 755)),
        Preset("VOT2022-STb", "anchors", "vot-python", 62, (115, 755)),
        Preset("VOT-LT", "long-term", "vot-python"),
        Preset("VOT-LT2018", "long-term", "vot-python", 35),
        Preset("VOT-LT2019", "long-term", "vot-python", 50),
        Preset("VOT-LT2022", "long-term", "vot-python", 50),
        Preset("OTB", "one-pass", "pysot"),
        Preset("OTB100", "one-pass", "pysot", 100),
        Preset("LaSOT", "one-pass", "pysot", 280),
        Preset("UAV123", "one-pass", "pysot", 123),
        Preset("UAV10fps", "one-pass", "pysot", 123),
        Preset("UAV20L", "one-pass", "pysot", 20),
        Preset("GOT-10k", "one-pass", "got10k", repetitions=3),
        Preset("TrackingNet", "one-pass", "exact"),
        Preset("NfS30", "one-pass", "exact", 100),
        Preset("NfS240", "one-pass", "exact", 100),
    )
}


def nearest_benchmark(lengths: dict[str, int]) -> tuple[Preset, int]:
    """The benchmark that has most of these sequences, by name and length, and how many it has."""
    own = {(loose(name), length) for name, length in lengths.items()}
    name, shared = max(
        ((name, len(own & known)) for name, known in _benchmarks().items()), key=lambda p: p[1]
    )
    return PRESETS[name], shared


@cache
def _benchmarks() -> dict[str, set[tuple[str, int]]]:
    table = json.loads(Path(__file__).with_name("benchmarks.json").read_bytes())
    return {name: {(loose(key), n) for key, n in lengths.items()} for name, lengths in table.items()}
