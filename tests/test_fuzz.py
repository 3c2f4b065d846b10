"""Every parser of ours gives a value or a clear error for any input, in little memory.

FUZZ_EXAMPLES=20000 makes a longer, still seeded, search.
"""

import contextlib
import io
import os
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from vot_toolkit import InputError
from vot_toolkit.analysis import CONVENTIONS
from vot_toolkit.analysis.columns import ScoreColumns
from vot_toolkit.analysis.quoted import parse_quoted
from vot_toolkit.configuration import read_experiment_file
from vot_toolkit.datasets import Sequence
from vot_toolkit.options import TuneArguments
from vot_toolkit.plugins import Spec
from vot_toolkit.plugins.trax.messages import Message, parse_region, read_messages
from vot_toolkit.regions import Mask, Overlap, Trajectory
from vot_toolkit.regions.binary import parse_binary
from vot_toolkit.regions.plain import parse_plain
from vot_toolkit.regions.text import parse_trajectory
from vot_toolkit.results.archives import list_folder, read_bytes
from vot_toolkit.results.columns import Sample, choose_columns
from vot_toolkit.results.formats import parse_result
from vot_toolkit.results.indexed import format_indexed, read_indexed
from vot_toolkit.tuning.space import parse_space

MEMORY = 100 << 20
seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300))
)
pytestmark = pytest.mark.filterwarnings("error")
NUMBERS = [*"0123456789,,,.-e", "nan", "inf", "1e308", "32767,", "999999999", "1,2,3,4"]


@pytest.fixture(autouse=True)
def bounded_memory():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MEMORY


def texts(*tokens, most=40):
    return st.lists(st.sampled_from(tokens), max_size=most).map("".join)


def assert_scorable(regions):
    for raster in {convention.raster for convention in CONVENTIONS.values()} if len(regions) else ():
        overlap = Overlap(regions, (60, 40), raster)(regions)
        assert ((overlap >= 0) & (overlap <= 1)).all()


@seeded
@given(texts(*NUMBERS, *';\t \n\n"mx', "1,2,3,4\n", "m0,0,3,3,", "m0,0,32767,32767,"))
def test_text_trajectories(text):
    try:
        regions = parse_trajectory(text)
    except ValueError as error:
        assert str(error).startswith(("line ", "frame ", "the header"))
    else:
        assert_scorable(regions)


@seeded
@given(
    texts(*"0179,,\n\n", "42", "007", "9999", most=12), texts(*"-.e ", "NaN", "null", most=1), st.booleans()
)
def test_the_quick_parsers_agree_with_pythons_float(line, extra, long):
    text = (line + "\n") * (400 * long) + line + extra
    if rows := parse_plain(text):
        expected = [row.split("," if "," in text else None) for row in text.split("\n")]
        assert rows[1].tolist() == list(map(len, expected))
        np.testing.assert_array_equal(rows[0], [float(field) for row in expected for field in row])


@seeded
@given(st.integers(0, 5), st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 4, 127, 255]), max_size=60).map(bytes))
def test_binary_trajectories(length, body):
    try:
        regions = parse_binary(struct.pack("<hI", 1, length) + body)
    except ValueError as error:
        assert any(word in str(error) for word in ("frame", "mask"))
    else:
        assert len(regions) == length
        assert_scorable(regions)


@seeded
@given(st.sampled_from(["", "mask:", "mask:0,0,9,9,"]), texts(*NUMBERS, most=20))
def test_trax_regions(kind, text):
    with contextlib.suppress(ValueError):  # the client quotes the message
        region = parse_region(kind + text)
        assert_scorable(Trajectory.from_regions([region]))


@seeded
@given(texts("@@TRAX:", "@@TR", "state", *'@ \n\r"\\=a\xe9', "a=b", "1,2,3,4"), st.integers(1, 9))
def test_a_trax_stream_reads_the_same_however_it_is_cut(text, size):
    def read(chunks):
        parts = list(read_messages(chunks))
        return [p for p in parts if isinstance(p, Message)], b"".join(
            p for p in parts if not isinstance(p, Message)
        )

    data = text.encode()
    assert read(data[start : start + size] for start in range(0, len(data), size)) == read([data])


@seeded
@given(st.lists(texts(*'a "\\\n,/', "@@TRAX:", most=8), max_size=3), texts(*'a "\\\n=', most=8))
def test_a_trax_message_survives_its_text(arguments, value):
    message = Message("state", tuple(arguments), (("key", value),))
    assert [part for part in read_messages([message.encode()]) if part] == [message]


VALUES = [
    "1",
    "-1",
    "1e999",
    ".nan",
    "null",
    "true",
    "a",
    "''",
    "'\"'",
    "x.py:T",
    "a.ini",
    "&a ",
    "*a",
    "!!set ",
]
KEYS = [*TuneArguments.__annotations__, "use", "trax", "params", "grid", "env", "python", "label", "socket"]
yaml_values = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(KEYS[-8:] + VALUES[:7]), inner, max_size=3).map(
            lambda items: "{" + ", ".join(f"{key}: {value}" for key, value in items.items()) + "}"
        )
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "e.yaml"


@seeded
@given(st.sampled_from(KEYS + ["trackers"] * 30), yaml_values, texts(*"\n\t :-[{#\0", most=2))
def test_experiment_files(file, key, value, ending):
    file.write_text(f"{key}: {value}{ending}", "utf-8")
    try:
        assert isinstance(read_experiment_file(file, TuneArguments), dict)
    except InputError as error:
        assert "e.yaml" in str(error)


HEADINGS = ["tracker", "LaSOT", "LaSOT AUC", "AUC", "VOT2018 R", "cite", "group", "FPS", ""]
CELLS = [
    "a",
    "b",
    "57.1",
    "0.571",
    "1",
    "0",
    "57,1",
    "9%",
    "1e9",
    "92M",
    "1,200",
    "-",
    "",
    '"',
    "#",
    *HEADINGS,
]
KNOWN_COLUMNS = ScoreColumns({})


@seeded
@given(
    st.sampled_from(",;\t"),
    st.lists(st.sampled_from(HEADINGS), max_size=3, unique=True),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), max_size=3),
    texts(*'\n\r\0,"', "LaSOT,", most=2),
)
def test_quoted_figures(delimiter, headings, rows, opening):
    text = opening + "\n".join(delimiter.join(row) for row in [["tracker", *headings], *rows])
    with contextlib.suppress(InputError):
        quoted = parse_quoted(text, KNOWN_COLUMNS)
        scores = [item for row in quoted.rows.values() for item in row.scores.items()]
        assert all(0 <= value <= 1 or not column.measure.share for column, value in scores)
        assert np.isfinite(list(quoted.numbers("FPS").values())).all()


@seeded
@given(texts("ncc", "trax:", "a.py:T", "label=", "python=", "socket=", *",,==:'\" [{1a", most=10))
def test_tracker_specs(text):
    with contextlib.suppress(InputError):
        assert isinstance(Spec.parse(text).name, str)


@seeded
@given(texts(*NUMBERS, *"::[{a ", ":log", most=6))
def test_search_ranges(text):
    with contextlib.suppress(InputError):
        space = parse_space("x", text, Path())
        assert len(space.values) > 1 if hasattr(space, "values") else np.isfinite(space.high - space.low)


TARGET = Sequence.single("s", Trajectory.from_boxes(np.array([[1.0, 2, 3, 4]] * 3)), stated_size=(60, 40))
damage = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 2, 6, 14, 15, 127, 255])), max_size=3
)


def damaged(data, changes, start=0):
    data = bytearray(data)
    for position, value in changes:
        data[start + position % (len(data) - start)] = value
    return bytes(data)


def assert_read_or_refused(data, ending):
    with contextlib.suppress(ValueError):  # the caller adds the file's name
        content = parse_result(data, ending, 3)
        (columns,) = choose_columns([Sample(content, TARGET, np.arange(3))])
        content = columns.regions(content, TARGET) if columns else content
        if isinstance(content, Trajectory):
            assert_scorable(content)


@settings(seeded, max_examples=seeded.max_examples // 4)
@given(
    st.sampled_from(["1,2,4,6", "1,1,2,3,4", "7,1,1,2,3,4", ""]), texts(*NUMBERS, "\n", "\n1,2,3,4", most=16)
)
def test_result_columns(first, text):
    assert_read_or_refused((first + text).encode(), ".txt")


@seeded
@given(
    st.recursive(
        st.sampled_from(
            ["1", "1e999", "NaN", "null", "true", '"rect"', '"a"', "[1,2,3,4]", "[1,2,4,6]", "9" * 400]
        ),
        lambda inner: (
            st.lists(inner, max_size=4).map(lambda items: f"[{','.join(items)}]")
            | st.dictionaries(st.sampled_from(["res", "type", "x"]), inner, max_size=2).map(
                lambda items: "{" + ",".join(f'"{key}":{value}' for key, value in items.items()) + "}"
            )
        ),
        max_leaves=8,
    )
)
def test_json_results(text):
    assert_read_or_refused(text.encode(), ".json")


@seeded
@given(st.booleans(), damage)
def test_mat_results(compressed, changes):
    runs = np.array([{"res": TARGET.truth.boxes, "type": "rect"}], object)
    savemat(content := io.BytesIO(), {"results": runs}, do_compression=compressed)
    assert_read_or_refused(damaged(content.getvalue(), changes, 124), ".mat")


@seeded
@given(changes=damage)
def test_zips(file, changes):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("t/s.txt"), "1,2,3,4\n" * 3, zipfile.ZIP_DEFLATED)
    path = file.with_name(f"{hash(tuple(changes))}.zip")
    path.write_bytes(damaged(content.getvalue(), changes))
    with contextlib.suppress(ValueError, OSError):
        list_folder(path)
        assert read_bytes(path / "t/s.txt") == b"1,2,3,4\n" * 3


@settings(seeded, max_examples=seeded.max_examples // 4)
@given(changes=damage)
def test_indexed_masks(file, changes):
    mask = Mask.from_array(np.ones((4, 3)), (1, 2))
    for name, data in format_indexed({1: {1: mask}}, 3, TARGET.size):
        file.with_name(name).write_bytes(damaged(data, changes) if name == "00001.png" else data)
    with contextlib.suppress(ValueError):
        assert_scorable(read_indexed(file.parent, TARGET)["1"])
