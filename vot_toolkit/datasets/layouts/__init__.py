"""One reader for each way that datasets lie on disk.

A reader takes a path and yields one function per video, which reads it; for a path in some other layout
it yields nothing. Reading is put off so that the faults of all the sequences can be listed together.
"""

from functools import partial

from . import (
    annotations,
    custom,
    davis,
    got10k,
    lasot,
    mot,
    multichannel,
    nfs,
    otb,
    tc128,
    trackingnet,
    uav,
    vot,
)
from .common import Reader

FOLDER_LAYOUTS: tuple[Reader, ...] = (
    otb.read,
    multichannel.read,
    got10k.read,
    lasot.read,
    vot.read,
    mot.read,
    nfs.read,
    tc128.read,
    uav.read,
    trackingnet.read,
    annotations.read_split_folders,
    davis.read,
)
"""These are tried in order on the dataset's path, and then on the folders below it."""

PRESET_LAYOUTS: dict[str, tuple[Reader, ...]] = {"nfs240": (partial(nfs.read, rates=(240,)),)}
"""These are tried first under these presets, for folders that hold two benchmarks."""

PLAIN_LAYOUTS: tuple[Reader, ...] = (custom.read,)
"""Any image beside any text file would pass for these, so they are tried where no sequence lies below."""

BARE_LAYOUTS: tuple[Reader, ...] = (
    custom.read_only_video,
    annotations.read_json,
    annotations.read_text_folder,
)
"""Annotations that stand apart look much like results, so these are tried last, on the path itself."""
