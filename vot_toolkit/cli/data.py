"""The commands that fetch a benchmark, and that pack results for its server."""

import sys
from typing import Any

from ..options import DownloadArguments, PackArguments
from .parser import Command


def _download(name: str, **options: Any) -> int:
    from ..datasets import loose
    from ..datasets.downloading import download
    from ..datasets.sources import find_site

    print(find_site(loose(name)) or download(name, **options))
    return 0


def _pack(**arguments: Any) -> int:
    from ..packing import IncompleteError, pack

    try:
        archive = pack(**arguments)
    except IncompleteError as error:
        print(f"Nothing was packed. {error}", file=sys.stderr)
        return 1
    print(archive.path, flush=True)
    for note in archive.notes:
        print(f"Note: {note}", file=sys.stderr)
    return 0


COMMANDS = {
    "download": Command("fetch a VOT dataset, or say where others are", _download, (DownloadArguments,)),
    "pack": Command("make the archive that a benchmark's server takes", _pack, (PackArguments,)),
}
