"""Each established toolkit's choices, as one row of data. The defaults are the plain definitions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from ..datasets import Preset
from ..errors import InputError, lookup
from ..measures.boxes import Plot, matlab_steps
from ..protocols import PROTOCOLS
from ..regions import Raster

Fault = Literal["empty", "not positive", "centre not positive"]
"""What makes a true box invalid: no width or height, any number at most 0, or a centre at most 0."""
_BOTH_PRECISIONS = ("precision", "normalized_precision")
_SUCCESS = Plot(np.arange(21) * 0.05, "mean")
_PRECISION = Plot(np.arange(51.0), 20, ties_count=True)
_NORMALIZED_PRECISION = Plot(np.arange(51) / 100, 0.2, ties_count=True)


@dataclass(frozen=True)
class Convention:
    name: str
    reproduces: str
    protocols: tuple[str, ...]
    raster: Raster | None = None
    """The rules by which overlap counts pixels, or None for true areas."""
    counts_absent: bool = False
    """Frames without a target stay in EAO fragments, anchor runs and one-pass counts."""
    realtime: str = "exact"
    """The rules by which a busy tracker misses frames: "exact", "matlab" or "python"."""
    exceptions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    """The fields that the toolkit sets otherwise for a benchmark, by the name of its preset."""

    # Reset, anchor, long-term, VOTS and DAVIS runs.
    accuracy_border: bool = False
    """Accuracy also counts column W and row H, just outside the image."""
    by_run: bool = False
    """Runs are averaged rather than frames, sequences weigh by their length, and each fragment weighs 1."""
    last_restart: int | None = None
    """Added to N, the last frame on which a restart counts; a later one leaves its fragment unfinished."""
    official_curve: bool = False
    """EAO is the official Python toolkit's: the interval lies one frame later, and ends with its curve."""
    counts_start: bool = False
    """Start frames count as frames with no answer."""
    first_frame_targets: bool = False
    """Only the targets up to the first frame's last are scored, and not each from its arrival."""

    # One-pass files whose length differs from the ground truth's.
    cuts_surplus: bool = False
    """Lines beyond the last frame are ignored. Otherwise the file is refused."""
    shortfall: Literal["refused", "zeros", "misses", "dropped"] = "refused"
    """The frames that a file lacks hold the box 0,0,0,0, or miss at every threshold, or are not counted."""

    # The boxes of one-pass runs.
    geometry: Literal["shapes", "boxes", "clipped boxes", "pixels"] = "shapes"
    """Overlap is of the regions as they are, of their enclosing boxes, of those moved into the image, or of
    the pixels that `raster` gives."""
    replaces_first: bool = False
    """The answer on the first frame is replaced by the truth."""
    repeats_last: bool = False
    """A frame without an answer repeats the one before it."""
    rounding: Literal["half to even", "half away from zero"] | None = None
    """How the tracker's boxes are rounded to whole numbers."""
    rounds_truth: bool = False
    inclusive_corners: bool = False
    """The truth and any results that are written as corners have the width x2 − x1 + 1."""
    single_precision: bool = False
    """Boxes are held as float32, which decides some ties."""
    empty_has_centre: bool = False
    """An answer without width or height still has a centre error. Otherwise it misses."""
    normalizes_offset: bool = False
    """The offset between two centres is divided by the true size, rather than each centre."""

    # The frames of one-pass runs.
    no_overlap: Fault | None = None
    """A frame whose truth has this fault is a miss for success."""
    no_distance: Fault | None = None
    """A frame whose truth has this fault is a miss in both precisions, except those in `invalid_hits`."""
    invalid_hits: tuple[str, ...] = ()
    flagged_hits: tuple[str, ...] | None = ()
    """A frame flagged absent is a hit in these measures and a miss in the others. None reads no flags."""
    valid_overlap_only: bool = False
    """AO leaves out flagged frames and those with `no_overlap`."""
    burn_in: int = 0
    """So many frames from a start marker are left out, and so are frames without a known truth or answer."""
    drops_uncovered: bool = False
    """The first frame is left out, and so are those whose GOT-10k cover label is 0."""

    # The scores of one-pass runs.
    averaging: Literal["sequences", "lengths", "frames"] = "sequences"
    """Sequences weigh the same or by their length, or all frames are pooled."""
    drops_zero_curves: bool = False
    """A sequence whose curve is 0 throughout is left out of that curve's mean."""
    success: Plot = _SUCCESS
    precision: Plot = _PRECISION
    normalized_precision: Plot = _NORMALIZED_PRECISION
    ranks_by: str | None = None
    """The measure that ranks trackers, in the protocols that have it, if that is not their first."""

    def on(self, preset: Preset | None) -> "Convention":
        """The convention as its toolkit applies it to this benchmark."""
        return replace(self, **self.exceptions.get(preset.name, {})) if preset else self


_VOT_MATLAB = Convention(
    "vot-matlab-2018",
    "the official MATLAB toolkit before April 2019",
    ("reset",),
    Raster(far_edge=0, round_as_written=False, keep_thin=False),
    counts_absent=True,
    realtime="matlab",
    accuracy_border=True,
    last_restart=-1,
)
_box_toolkit = partial(
    Convention, protocols=("one-pass",), counts_absent=True, geometry="boxes", empty_has_centre=True
)
_OSTRACK = _box_toolkit(
    "ostrack",
    "the analysis code of OSTrack and its successors",
    cuts_surplus=True,
    shortfall="zeros",
    replaces_first=True,
    repeats_last=True,
    no_overlap="empty",
    no_distance="empty",
    invalid_hits=("normalized_precision",),
    flagged_hits=("normalized_precision",),
    valid_overlap_only=True,
    exceptions={
        "lasot": {"flagged_hits": (), "shortfall": "refused"},
        "tnl2k": {"flagged_hits": None},
        **{
            name: {"invalid_hits": _BOTH_PRECISIONS, "flagged_hits": _BOTH_PRECISIONS}
            for name in ("uav123", "uav10fps", "uav20l")
        },
    },
)
_OTB_RULES: dict[str, Any] = {
    "replaces_first": True,
    "repeats_last": True,
    "no_overlap": "not positive",
    "no_distance": "not positive",
    "invalid_hits": _BOTH_PRECISIONS,
}
_GTOT_RULES: dict[str, Any] = {"averaging": "frames", "precision": Plot(np.arange(51) / 2, 5)}

CONVENTIONS = {
    convention.name: convention
    for convention in (
        replace(
            _VOT_MATLAB,
            name="pysot",
            reproduces="pysot-toolkit",
            protocols=("reset", "one-pass"),
            last_restart=0,
            empty_has_centre=True,
            no_overlap="not positive",
            no_distance="centre not positive",
            invalid_hits=_BOTH_PRECISIONS,
            # Only forks of pysot itself load these sets, and it tests the true width and height alone.
            exceptions={name: {"no_overlap": "empty"} for name in ("dtb70", "uavdt")},
        ),
        _VOT_MATLAB,
        replace(
            _VOT_MATLAB,
            name="vot-matlab-2019",
            reproduces="the official MATLAB toolkit after its one-pixel box fix",
            raster=Raster(far_edge=-1, round_as_written=False, keep_thin=False),
        ),
        Convention(
            "vot-python",
            "vot-toolkit 0.9.0",
            ("reset", "anchors", "long-term", "one-pass", "vots"),
            Raster(far_edge=-1, round_as_written=True, keep_thin=True, empty_match=True),
            counts_absent=True,
            realtime="python",
            by_run=True,
            official_curve=True,
            counts_start=True,
            geometry="pixels",
            flagged_hits=None,
            burn_in=10,
            averaging="lengths",
            ranks_by="average_overlap",
            exceptions={name: {"burn_in": 1} for name in ("vot2020", "vot2021", "vot2022", "vot2022stb")},
        ),
        Convention(
            "got10k",
            "GOT-10k's toolkit",
            ("one-pass",),
            counts_absent=True,
            geometry="clipped boxes",
            flagged_hits=None,
            drops_uncovered=True,
            averaging="frames",
            ranks_by="average_overlap",
        ),
        replace(
            _OSTRACK,
            name="pytracking",
            reproduces="pytracking's analysis code",
            no_overlap="not positive",
            no_distance="not positive",
        ),
        _OSTRACK,
        _box_toolkit(
            "otb-matlab",
            "the MATLAB toolkits of OTB and LaSOT, and their copies",
            cuts_surplus=True,
            drops_zero_curves=True,
            success=Plot(matlab_steps(20), "mean"),
            **_OTB_RULES,
        ),
        _box_toolkit(
            "trackingnet",
            "TrackingNet's devkit",
            cuts_surplus=True,
            shortfall="misses",
            replaces_first=True,
            rounding="half to even",
            rounds_truth=True,
            normalizes_offset=True,
            flagged_hits=None,
            success=Plot(np.linspace(0, 1, 21), "area", ties_count=True),
            precision=Plot(np.linspace(0, 50, 21), "area", ties_count=True),
            normalized_precision=Plot(np.linspace(0, 0.5, 21), "area", ties_count=True),
        ),
        _box_toolkit(
            "rgbt",
            "the Python package rgbt 1.0.1",
            cuts_surplus=True,
            shortfall="dropped",
            rounding="half to even",
            single_precision=True,
            flagged_hits=None,
            exceptions={
                "lasher": _OTB_RULES | {"rounds_truth": True, "shortfall": "refused"},
                "gtot": _GTOT_RULES
                | {"inclusive_corners": True, "success": replace(_SUCCESS, summary="area")},
            },
        ),
        _box_toolkit(
            "gtot-matlab",
            "GTOT's MATLAB toolkit",
            rounding="half away from zero",
            flagged_hits=None,
            success=Plot(matlab_steps(50), "area"),
            **_GTOT_RULES,
        ),
        Convention("davis", "davis2017-evaluation", ("davis",), first_frame_targets=True),
        Convention("exact", "the definitions, with true geometry", tuple(PROTOCOLS)),
    )
}


def choose_conventions(asked: str | None, protocol: str, preset: Preset | None) -> list[Convention]:
    """The one asked for, or "all" that define the protocol; by default the preset's, or the protocol's."""
    usable = {name: one.on(preset) for name, one in CONVENTIONS.items() if protocol in one.protocols}
    if asked == "all":
        return list(usable.values())
    if asked is None:
        fits = preset and preset.convention in usable
        return [usable[preset.convention if preset and fits else PROTOCOLS[protocol].convention]]
    if lookup("convention", asked, CONVENTIONS).name not in usable:
        raise InputError(
            f"The convention {asked} does not define {protocol} scores. These do: {', '.join(usable)}."
        )
    return [usable[asked]]
