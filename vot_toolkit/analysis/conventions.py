"""Each established toolkit's choices, as one row of data. The defaults are the plain definitions."""

from dataclasses import dataclass, replace

from ..datasets import Preset
from ..errors import InputError, lookup
from ..protocols import PROTOCOLS
from ..regions import Raster


@dataclass(frozen=True)
class Convention:
    name: str
    reproduces: str
    protocols: tuple[str, ...]
    raster: Raster | None = None
    """None for true areas."""
    counts_absent: bool = False
    """Frames without a target stay in EAO fragments, anchor runs and one-pass counts."""

    accuracy_border: bool = False
    """Accuracy also counts column W and row H, just outside the image."""
    by_run: bool = False
    """Average runs rather than frames, weight sequences by their length, and give each fragment weight 1."""
    last_restart: int | None = None
    """Added to N, the last frame on which a restart counts; a later one leaves its fragment unfinished."""
    official_curve: bool = False
    """The official Python toolkit's EAO: the interval lies one frame later, and ends with its curve."""
    counts_start: bool = False
    """Start frames count as frames with no answer, in anchor and long-term runs."""

    positive_truth: bool = False
    """In one pass, a truth with a number that is not positive is a miss, and with such a centre a hit."""
    pooled: bool = False
    """In one pass, pool all frames, less start and covered ones, and move boxes into the image."""


_MATLAB = Convention(
    "vot-matlab-2018",
    "the official MATLAB toolkit before April 2019",
    ("reset",),
    Raster(far_edge=0, round_as_written=False, keep_thin=False),
    counts_absent=True,
    accuracy_border=True,
    last_restart=-1,
)
CONVENTIONS = {
    convention.name: convention
    for convention in (
        replace(
            _MATLAB,
            name="pysot",
            reproduces="pysot-toolkit",
            protocols=("reset", "one-pass"),
            last_restart=0,
            positive_truth=True,
        ),
        _MATLAB,
        replace(
            _MATLAB,
            name="vot-matlab-2019",
            reproduces="the official MATLAB toolkit after its one-pixel box fix",
            raster=Raster(far_edge=-1, round_as_written=False, keep_thin=False),
        ),
        Convention(
            "vot-python",
            "vot-toolkit 0.9.0",
            ("reset", "anchors", "long-term"),
            Raster(far_edge=-1, round_as_written=True, keep_thin=True, empty_match=True),
            counts_absent=True,
            by_run=True,
            official_curve=True,
            counts_start=True,
        ),
        Convention("got10k", "GOT-10k's toolkit", ("one-pass",), counts_absent=True, pooled=True),
        Convention("exact", "the definitions, with true geometry", tuple(PROTOCOLS)),
    )
}


def choose_conventions(asked: str | None, protocol: str, preset: Preset | None) -> list[Convention]:
    """The one asked for, or "all" that define the protocol; by default the preset's, or else `exact`."""
    usable = {
        name: convention for name, convention in CONVENTIONS.items() if protocol in convention.protocols
    }
    if asked == "all":
        return list(usable.values())
    if asked is None:
        default = preset.convention if preset else "exact"
        fallback = "vot-python" if protocol == "long-term" else "exact"
        return [usable[default if preset and default in usable else fallback]]
    if lookup("convention", asked, CONVENTIONS).name not in usable:
        raise InputError(
            f"The convention {asked} does not define {protocol} scores. These do: {', '.join(usable)}."
        )
    return [usable[asked]]
