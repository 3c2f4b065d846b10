"""Reproduces the figures in the docs. docs/performance.md says what DATA must hold."""

import argparse
import compileall
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import agreement
import intervals
import quality
import running
import scaling
import scoring
import searches
import sort_core
import studies
import viewer
from harness import Bench

import vot_toolkit

PARTS = {
    part.__name__: part
    for module in (
        agreement,
        intervals,
        studies,
        scoring,
        running,
        searches,
        sort_core,
        scaling,
        viewer,
        quality,
    )
    for part in module.PARTS
}
ON_REQUEST = ("intervals", "searches", "trackers", "held_out", "ablation", "sam2", "detectors")
"""These measure quality, not speed, and take over an hour together."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    usual = [name for name in PARTS if name not in ON_REQUEST]
    described = f"by default {', '.join(usual)}; on request {', '.join(ON_REQUEST)}"
    parser.add_argument("parts", nargs="*", metavar="PART", help=described)
    parser.add_argument("--rounds", type=int, default=3, help="each time is the median of this many")
    peers = Path(__file__).with_name(".peers")
    parser.add_argument("--peers", type=Path, default=peers, help="where the peers' environments are built")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"no such part: {', '.join(unknown)}")
    if len(names := options.parts or usual) > 1:
        # A command's peak memory reads no lower than its parent's, so each part gets a fresh process.
        given = [f"--rounds={options.rounds}", f"--peers={options.peers}", options.data]
        failed = [name for name in names if subprocess.call([sys.executable, __file__, *given, name])]
        sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)
    # As pip does for an installed package, and so for the peers.
    for folder in ("vot_toolkit", "trackers"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    part = PARTS[names[0]]
    print(f"\nvot-run {vot_toolkit.__version__}, Python {platform.python_version()}, {platform.platform()}")
    print(f"{part.__name__}: {part.__doc__}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        part(Bench(options.data.resolve(), Path(scratch), options.peers.resolve(), options.rounds))


if __name__ == "__main__":
    main()
