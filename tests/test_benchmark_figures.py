"""What each benchmark's own toolkit computes from real and seeded results, in expected/benchmarks.json."""

import json
import re
import tarfile
from functools import cache

import pytest
from support import vot_run

from vot_toolkit import score

QUALITY_PLOT = "quality_plot_at_index_0_25_50_75_99"
CASES = {  # each entry's archive, its dataset and results there, and its default convention
    "lasot": ("lasot", "annos", "results", "pytracking"),
    "lasot-as-ext": ("lasot", "annos", "results", "pytracking"),
    "otb100": (None, "published/otb100/OTB100.json", "published/otb100/results", "pytracking"),
    "tnl2k": ("tnl2k", "", "results", "otb-matlab"),
    "vasttrack": ("vasttrack", "", "results", "otb-matlab"),
    "visevent": ("visevent", "", "results", "otb-matlab"),
    "dtb70": ("dtb70", "", "results", "otb-matlab"),
    "uavdt": ("uavdt", "", "results", "otb-matlab"),
    "lasher": ("lasher", "", "results", "otb-matlab"),
    "rgbt234": ("rgbt234", "", "results", "rgbt"),
    "gtot": ("gtot", "", "results", "gtot-matlab"),
    "depthtrack-prefix": ("rgbd", "depthtrack-prefix", "depthtrack-prefix/results", "vot-python"),
    "vot-rgbd2022": ("rgbd", "vot-rgbd2022", "vot-rgbd2022/results", "vot-python"),
    "vots": ("vots", "", "results", "vot-python"),
    "vots-tag": ("vots", "", "results", "vot-python"),
    "didi": ("didi", "", "results", "vot-python"),
    "davis-real": ("davis", "real", "real/results", "davis"),
    "davis-standin": ("davis", "standin", "standin/results", "davis"),
}
OPTIONS = {
    "lasot-as-ext": {"preset": "lasotext"},
    "vots-tag": {"preset": "votst", "sequences": "crowd,veiled"},
    "vot-rgbd2022": {"preset": "votrgbd2022"},
}


@pytest.fixture(scope="module")
def unpacked(shared, tmp_path_factory):
    root = tmp_path_factory.mktemp("benchmarks")

    @cache
    def unpack(name):
        with tarfile.open(next(shared.glob(f"*/{name}.tar.xz"))) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(root)
        return root / name

    return lambda name: unpack(name) if name else shared


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "expected/benchmarks.json").read_text())


def test_every_entry_has_a_case(expected):
    assert expected.keys() == CASES.keys()


@pytest.mark.parametrize("entry", CASES)
def test_the_toolkits_figures_are_met(unpacked, expected, entry):
    archive, dataset, results, default = CASES[entry]
    root, options = unpacked(archive), dict(OPTIONS.get(entry, {}))
    if (listed := root / "scored.txt").exists():
        options["sequences"] = listed.read_text().splitlines()
    for convention in {name for figures in expected[entry].values() for name in figures}:
        asked = None if convention == default else convention
        scored = score(root / dataset, root / results, convention=asked, **options)
        assert (scored.convention, scored.problems) == (convention, [])
        # The figures of MATLAB toolkits come from Octave, whose thresholds differ in the last bit.
        octave = convention.endswith("matlab") and archive != "lasot"
        for name, figures in expected[entry].items():
            tracker = scored[name]
            for key, figure in figures[convention].items():
                ours = (
                    tracker.curves["quality"].y[[0, 25, 50, 75, 99]] if key == QUALITY_PLOT else tracker[key]
                )
                assert ours == pytest.approx(figure, abs=1e-4 if octave else 1e-5), (name, convention, key)


@pytest.mark.parametrize(
    "archive, tracker, published",
    [
        ("lasher", "APFNet", {"PR": "0.500", "NPR": "0.439", "SR": "0.362"}),
        ("gtot", "APFNet", {"MPR": "0.905", "MSR": "0.737"}),
        ("rgbt234", "JMMAC", {"MPR": "0.790", "MSR": "0.573"}),
    ],
)
def test_two_paths_give_the_published_figures_under_their_names(unpacked, archive, tracker, published):
    root = unpacked(archive)
    lines = vot_run("score", "--dataset", root, "--results", root / "results").stdout.splitlines()
    heading, row = (next(line for line in lines if line.startswith(word)) for word in ("Tracker", tracker))
    cells = dict(zip(re.split(" {3,}", heading), re.split(" {3,}", row)))
    assert {label: cells[label].split()[0] for label in published} == published
