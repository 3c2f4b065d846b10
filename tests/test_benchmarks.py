"""Each benchmark opens as it unpacks and as its toolkit's annotations, and is recognised."""

import json
import re
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import BOX, vot_run, write_rows, write_sequence, write_tracker
from test_layouts import names, span, write_frames
from test_sequences import write_rgbd, write_targets

import vot_toolkit
from vot_toolkit import Box, load_dataset
from vot_toolkit.analysis import CONVENTIONS
from vot_toolkit.datasets import PRESETS
from vot_toolkit.datasets.sources import SITES, find_site
from vot_toolkit.workspace import find_workspace

LENGTH = 12
ROWS = [BOX] * LENGTH
SQUARE = "m20,20,20,20,0,400"
KNOWN = json.loads(Path(vot_toolkit.__file__).with_name("datasets").joinpath("benchmarks.json").read_bytes())


def write(folder, frames=(), length=LENGTH, **files):
    """Folders of frames, and files whose names are the keys with .txt added."""
    for name in frames:
        write_frames(folder / name, range(1, length + 1))
    for name, rows in files.items():
        write_rows(folder / f"{name}.txt", rows)
    return folder


def write_lasot(folder):
    flags = [[0] * LENGTH]
    write(folder, ["img"], groundtruth=ROWS, full_occlusion=flags, out_of_view=flags, nlp=["a square"])


def write_rgbt(folder):
    write(folder, ["visible", "infrared"], visible=ROWS, infrared=[(21, 20, 20, 20)] * LENGTH, init=ROWS)


def write_split(root, name, boxes, length=LENGTH):
    write(root, [f"sequences/{name}"], length, **{boxes: [BOX] * length})


def write_avist(root):
    write_split(root, "fog", "anno/fog")
    write(root, **{f"{flag}/fog_{flag}": [[0] * LENGTH] for flag in ("full_occlusion", "out_of_view")})


def write_davis(root):
    labels = np.zeros((80, 100), np.uint8)
    labels[20:40, 20:40], labels[50:70, 60:90] = 1, 2
    write_frames(root / "JPEGImages/480p/pair", range(LENGTH), "{:05d}.jpg")
    (folder := root / "Annotations/480p/pair").mkdir(parents=True)
    for frame in range(LENGTH):
        Image.fromarray(labels).save(folder / f"{frame:05d}.png")
    write_rows(root / "ImageSets/2017/val.txt", ["pair"])


def known_length(preset, name):
    return KNOWN[preset][name][0]


# Each writes a copy in which the target stands still.
COPIES = {
    "lasotext": lambda root: write_lasot(root / "atv" / "atv-1"),
    "lasot": lambda root: write_lasot(root / "airplane" / "airplane-1"),
    "tnl2k": lambda root: write(root / "CM_tallman_done", ["imgs"], groundtruth=ROWS, language=["a square"]),
    "vasttrack": lambda root: write(root / "Hi-Fi" / "Hi-Fi-3", ["imgs"], Groundtruth=ROWS, nlp=["a square"]),
    "lasher": lambda root: write_rgbt(root / "10runone"),
    "rgbt234": lambda root: write_rgbt(root / "afterrain"),
    "gtot": lambda root: write(
        root / "BlackCar",
        "vi",
        groundTruth_v=["20 20 40 40"] * LENGTH,
        groundTruth_i=["21 20 41 40"] * LENGTH,
    ),
    "vtuav": lambda root: write(root / "bus", ["rgb", "ir"], rgb=ROWS[:2], ir=ROWS[:2]),
    "visevent": lambda root: write(
        root / "00141_tank_outdoor2", ["vis_imgs", "event_imgs"], groundtruth=ROWS, absent_label=[1] * LENGTH
    ),
    "tc128": lambda root: write(root / "Baby_ce", ["img"], Baby_ce_gt=ROWS[3:], Baby_ce_frames=[(4, LENGTH)]),
    "dtb70": lambda root: write(
        root / "Animal1", ["img"], n := known_length("dtb70", "animal1"), groundtruth_rect=[BOX] * n
    ),
    "uavdt": lambda root: write_split(
        root,
        name := min(KNOWN["uavdt"], key=KNOWN["uavdt"].get),
        f"anno/{name}_gt",
        known_length("uavdt", name),
    ),
    "visdrone": lambda root: write_split(root, "uav0000011_00000_s", "annotations/uav0000011_00000_s"),
    "avist": write_avist,
    "depthtrack": lambda root: write_rgbd(root / "cup01_indoor", LENGTH),
    "cdtb": lambda root: write_rgbd(root / "two_mugs", LENGTH),
    "votrgbd2022": lambda root: write_rows(write_rgbd(root / "cup01_indoor_1", 120) / "anchor.value", [1]),
    "vots": lambda root: write_targets(root / "pair", LENGTH, a=[SQUARE] * LENGTH, b=[0, 0, *[SQUARE] * 10]),
    "didi": lambda root: write(write_sequence(root / "ball", LENGTH), first_frame_segm=[SQUARE]),
    "davis": write_davis,
}
TOLD_BY_COUNT = ("avist", "cdtb")
# The official toolkit counts a start frame as a miss in its long-term and VOTS measures.
STILL = {"one-pass": ("precision", 1), "long-term": ("f_score", 11 / 12), "anchors": ("tracked_share", 1)}
STILL |= {"vots": ("robustness", (11 / 12 + 9 / 10) / 2), "davis": ("j_and_f", 1)}


@pytest.mark.parametrize("preset", COPIES)
def test_a_tracker_runs_on_a_small_copy(tmp_path, preset):
    COPIES[preset](tmp_path / "data")
    asked, row = preset if preset in TOLD_BY_COUNT else None, PRESETS[preset]
    assert load_dataset(tmp_path / "data").protocol == row.protocol
    assert vot_toolkit.check_dataset(tmp_path / "data").problems == []
    scored = vot_toolkit.evaluate(
        tmp_path / "data", "static", results=tmp_path / "results", preset=asked, report=False, workers=0
    )
    assert (scored.dataset.preset, scored.protocol, scored.convention) == (
        row,
        row.protocol,
        row.convention,
    )
    measure, value = ("robustness", 11 / 12) if preset == "didi" else STILL[row.protocol]
    assert scored["static"][measure] == pytest.approx(value)


def test_the_command_runs_lasots_extension_in_one_pass(tmp_path):
    COPIES["lasotext"](tmp_path / "data")
    still = (
        "class T:\n  def init(self, image, box): self.box = box\n  def update(self, image): return self.box"
    )
    tracker = write_tracker(tmp_path / "still.py", still)
    done = vot_run("evaluate", "--dataset", "data", "--tracker", tracker, "--no-report", cwd=tmp_path)
    assert [
        text for text in ("LaSOT-ext", "1 of 150", "one-pass", "pytracking") if text not in done.stdout
    ] == []


@pytest.mark.parametrize(("preset", "layout"), [("avist", "split"), ("cdtb", "rgbd")])
def test_a_layout_and_a_count_tell_a_benchmark_whose_names_are_unknown(tmp_path, preset, layout):
    for number in range(PRESETS[preset].count):
        if layout == "rgbd":
            write_rows(
                write(tmp_path / f"s{number}", groundtruth=ROWS) / "sequence", ["channels.depth=d/%d.png"]
            )
        else:
            flags = {f"{flag}/s{number}_{flag}": [[0, 1]] for flag in ("full_occlusion", "out_of_view")}
            write(tmp_path, **{f"anno/s{number}": ROWS}, **flags)
    assert load_dataset(tmp_path).preset.name == preset


def test_only_rgbt234_and_gtot_keep_the_thermal_truth(tmp_path):
    for preset, others in (
        ("lasher", []),
        ("rgbt234", [Box(21, 20, 20, 20)]),
        ("gtot", [Box(21, 20, 20, 20)]),
    ):
        COPIES[preset](tmp_path / preset)
        sequence = load_dataset(tmp_path / preset)[0]
        assert (sequence.truth[0], [truth[0] for truth in sequence.other_truths]) == (Box(*BOX), others)
        assert list(sequence.channels) == ["color", "ir"]


def test_visevent_begins_with_its_target_and_marks_absence_with_0(tmp_path):
    write(tmp_path / "a", ["vis_imgs", "event_imgs"], 5, groundtruth=ROWS[:5], absent_label=[0, 0, 1, 0, 1])
    write(tmp_path / "training", ["vis_imgs", "event_imgs"], groundtruth=ROWS)
    (sequence,) = load_dataset(write(tmp_path, testlist=["a"]))
    assert (span(sequence), sequence.absent.tolist()) == ((3, 5), [False, True, False])


def test_empty_boxes_of_unpacked_tnl2k_are_flagged_as_in_its_toolkit(tmp_path):
    write(tmp_path / "CM_tallman_done", ["imgs"], 2, groundtruth=[BOX, (0, 0, 0, 0)], language=["a man"])
    sequence = load_dataset(tmp_path)[0]
    assert (sequence.absent.tolist(), sequence.prompt) == ([False, True], "a man")


def test_a_layout_alone_gives_the_protocol_and_a_hint(tmp_path):
    write_rgbt(tmp_path / "mine")
    dataset = load_dataset(tmp_path)
    assert (dataset.preset, dataset.protocol, dataset.name) == (None, "one-pass", tmp_path.name)
    assert "--preset lasher or rgbt234" in dataset.notes[0]


@pytest.mark.parametrize("given", ["", "annos", "annos/gt_rect"])
def test_boxes_with_folders_of_flags_beside_them(tmp_path, given):
    files = {"gt_rect/a": ROWS[:3], "absent/a": [0, 1, 0, 0], "att/a_attribute": [1, 0, 1]}
    sequence = load_dataset(write(tmp_path / "annos", **files).parent / given)["a"]
    assert sequence.absent.tolist() == [False, True, False]
    assert sequence.attributes == ("attribute 1", "attribute 3")


def test_occlusion_flags_in_folders_of_their_own(tmp_path):
    write_avist(tmp_path)
    write(
        tmp_path,
        **{"full_occlusion/fog_full_occlusion": [(0, 1)], "out_of_view/fog_out_of_view": [(0, 0, 1)]},
    )
    for given in (tmp_path, tmp_path / "anno"):
        sequence = load_dataset(given)["fog"]
        assert (np.flatnonzero(sequence.absent).tolist(), span(sequence)) == ([1, 2], (1, LENGTH))


def write_annotations(folder, preset):
    return write(folder, **{name: ["1,2,3,4"] * lengths[0] for name, lengths in KNOWN[preset].items()})


def test_a_benchmark_is_taken_out_of_a_larger_folder(tmp_path):
    write(write_annotations(tmp_path, "gtot"), training=ROWS)
    dataset = load_dataset(tmp_path)
    assert (dataset.name, dataset.extent) == ("GTOT", "50 sequences")
    assert "1 other sequences, which are left out" in dataset.notes[0]
    assert len(load_dataset(tmp_path, "gtot")) == 50
    chosen = load_dataset(tmp_path, sequences="training")
    assert (chosen.preset, names(chosen)) == (None, ["training"])


def test_a_list_of_the_test_split_selects_among_annotations(tmp_path):
    write(tmp_path, **{"annos/a": ROWS, "annos/b": ROWS, "sequence_evaluation_config/testing_set": ["b"]})
    assert names(load_dataset(tmp_path)) == names(load_dataset(tmp_path / "annos")) == ["b"]


def test_a_copy_that_differs_in_one_length_is_recognised_with_a_note(tmp_path):
    dataset = load_dataset(write(write_annotations(tmp_path, "gtot"), blackcar=ROWS))
    assert (dataset.name, "blackcar (12 frames, not 115)" in dataset.notes[0]) == ("GTOT", True)
    (tmp_path / "blackcar.txt").unlink()
    assert "49 of GTOT's 50 sequences" in load_dataset(tmp_path).notes[0]


@pytest.mark.parametrize(
    ("stack", "preset"),
    [
        ("vot2020/longterm", "votlt2020"),
        ("votlt2021", "votlt2021"),
        ("vot2022/shorttermbox", "vot2022stb"),
        ("vot2019/rgbd", "cdtb"),
        ("vots2023", "vots2023"),
        ("vots2024/votstval", "votst"),
        ("tagged.yaml", "votst"),
        ("tests/basic", None),
    ],
)
def test_a_workspaces_stack_names_its_preset(tmp_path, stack, preset):
    write_rows(tmp_path / "config.yaml", [f"stack: {stack}"])
    experiment = "{multiobject: True, analyses: [{type: longterm_ar, filter_tag: evaluation}]}"
    write_rows(tmp_path / "tagged.yaml", ["experiments:", f"  baseline: {experiment}"])
    assert find_workspace(tmp_path).preset == preset


@pytest.mark.parametrize(
    ("archive", "extent", "attributes"),
    [
        ("lasher", "245 sequences", ("PO", "BC", "SA", "CM", "TC", "FM")),
        ("rgbt234", "234 sequences", ("PO",)),
        ("gtot", "50 sequences", ()),
        ("dtb70", "70 sequences", ("Scale Variation", "Aspect Ratio Variation", "Similar Objects")),
        ("tc128", "129 sequences", ("Scale Variation", "Occlusion")),
        ("vasttrack", "350 of 3500 sequences", ("SV", "INV", "BC")),
    ],
)
def test_real_annotations_are_recognised(shared, tmp_path, archive, extent, attributes):
    with tarfile.open(shared / "benchmarks" / f"{archive}.tar.xz") as file:
        file.extractall(tmp_path, [member for member in file if "/results" not in member.name])
    dataset = load_dataset(tmp_path / archive)
    assert (dataset.preset.name, dataset.extent, dataset.notes) == (archive, extent, ())
    assert dataset[0].attributes == attributes


def test_every_row_is_consistent_and_documented():
    page = (Path(__file__).parents[1] / "docs" / "datasets.md").read_text("utf-8")
    documented = {
        name: (convention, re.match(r"\w+", checked)[0].lower())
        for presets, convention, checked in re.findall(
            r"^\| (`.+?`) \|.*\| `(\S+)` \| ([^|]+) \|$", page, re.M
        )
        for name in re.findall(r"`(\w+)`", presets)
    }
    assert documented == {name: (row.convention, row.checked) for name, row in PRESETS.items()}
    for name, row in PRESETS.items():
        assert row.protocol in CONVENTIONS[row.convention].protocols
        assert name not in SITES or row.source.address in find_site(name)


def test_list_and_download_know_the_benchmarks():
    listed = vot_run("list").stdout
    assert [name for name in PRESETS if f"\n  {name} " not in listed] == []
    assert "sequences/lasher/<sequence>/infrared" in vot_run("download", "LasHeR").stdout
