"""The spreadsheet of quoted figures, as people type it."""

import pytest

from vot_toolkit import InputError
from vot_toolkit.analysis.columns import ScoreColumns
from vot_toolkit.analysis.quoted import parse_quoted, read_quoted

KNOWN = ScoreColumns({})


def scores(text):
    rows = parse_quoted(text, KNOWN).rows.items()
    return {name: {str(column): value for column, value in row.scores.items()} for name, row in rows}


@pytest.mark.parametrize(
    "text",
    [
        "tracker,LaSOT AUC,VOT2018 EAO\nA,57.1,0.401\nB,-,0.44\n",
        "Tracker,lasot_auc,VOT18-EAO\nA,5.71E-01,40.1\nB,,44\n",
        "Method;LaSOT Success (%);EAO (VOT2018)\nA;57,1;0,401\nB;n/a;0,44\n;;\n",
        'Table 1\n\n"tracker", "LaSOT SUC", "VOT 2018 EAO"\n A , 57.1%, .401\nSiamese\nB, –, 0.44\n',
        "tracker\tLaSOT AUC ↑\tVOT2018 EAO\nA\t**57.1**\t0.401*\nB\t\t0.440\n",
        "tracker,LaSOT,VOT2018\n,AUC,EAO\nA,57.1,0.401\nB,,0.44\n",
        ",LaSOT,,VOT2018,\ntracker,AUC,P,EAO,Venue\nA,57.1,,0.401,CVPR\nB,,,0.44,ECCV\n",
        "Name,Model,LaSOT [14],VOT2018\\cite{vot}\n,,AUC,EAO\nA,ViT,57.1,0.401\nB,ViT,,0.44\n",
        "tracker,LaSOT test AUC,VOT2018 [3] EAO\nA,57.1,0.401\nB,,0.44\n",
    ],
)
def test_every_spelling_gives_the_same_scores(text):
    assert scores(text) == {"A": {"LaSOT AUC": 0.571, "VOT2018 EAO": 0.401}, "B": {"VOT2018 EAO": 0.44}}


def test_a_measures_name_means_what_it_does_on_that_benchmark():
    headings = (
        "LasHeR SR,LasHeR PR,GOT-10k SR0.5,GOT10k SR_0.75,VOT2018 R,VOT2020 R,DepthTrack Pr,LaSOText Pnorm"
    )
    columns = parse_quoted(f"tracker,{headings}\n", KNOWN).columns
    assert [one.measure.key for one in columns] == [
        *("success_auc", "precision", "success_50", "success_75"),
        *("failures_per_100", "tracked_share", "tracking_precision", "normalized_precision"),
    ]
    assert columns[-1].benchmark == "LaSOT-ext"


def test_an_unknown_benchmark_spans_its_measures_too():
    columns = parse_quoted("tracker,NFS,Mine,,\n,AUC,AUC,P,FPS\n", KNOWN).columns
    assert list(map(str, columns)) == ["NfS30 AUC", "Mine AUC", "Mine P", "FPS"]


def test_a_rate_of_failures_is_never_a_percentage():
    assert scores("tracker,VOT2018 R\nA,0.234\nB,1.31") == {
        "A": {"VOT2018 R": 0.234},
        "B": {"VOT2018 R": 1.31},
    }


def test_other_columns_stay_as_typed_and_give_numbers():
    quoted = parse_quoted("tracker,Cite,Venue,Params\nA,\\cite{a:19},CVPR'19,92M\nB,b,,1.2B\n", KNOWN)
    assert quoted.columns == ["Venue", "Params"]
    assert (quoted.rows["A"].citation, quoted.rows["A"].texts) == (
        "a:19",
        {"Venue": "CVPR'19", "Params": "92M"},
    )
    assert quoted.numbers("Params") == {"A": 92e6, "B": 1.2e9}
    with pytest.raises(InputError, match="not a number"):
        quoted.numbers("Venue")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tracker,LaSOT AUC\nA,57.1\nB,0.571", "Line 3: 0.571 under LaSOT AUC is ambiguous, since line 2"),
        ("tracker,LaSOT AUC,LaSOT P\nA,57.1,0.9", "0.9 under LaSOT P is ambiguous"),
        ("tracker,VOT2018 EAO (%)\nA,0.401", "ambiguous"),
        ("tracker,LaSOT AUC\nA,571", "over 100%"),
        ("tracker,LaSOT AUC\nA,57.1/60.2", "Line 2: '57.1/60.2' under LaSOT AUC is not a score"),
        ("tracker,LaSOT AUC\nA,57,1", "Line 2 has '1' in a column without a heading"),
        ("tracker,LaSOT AUC,LaSOT P\nA,57.1", "Line 2 has 2 cells, and the header has 3"),
        ("tracker,LaSOT AUC\nA,57.1\nA,58", "Line 3 repeats 'A'"),
        ("tracker,LaSOT AUC\nA,57.1\n,58", "Line 3 names no tracker"),
        ("tracker,LaSOT AUC,lasot success\nA,57.1,57.1", "Two columns are 'LaSOT AUC'"),
        ("tracker,LaSOT AUCC\nA,57.1", "Did you mean 'AUC'"),
        ("tracker,LaSOT\nA,57.1", "names no measure"),
        ("tracker,cite\nA,a}\\input{b", "not a BibTeX key"),
        ('tracker,Venue\nA,"CVPR\nB,ECCV', "quotation marks"),
        (
            "tracker,,LaSOT,,,TrackingNet,\n,AUC,Pn,P,AUC,Pn,P\nA,57,58,59,80,81,82",
            "'AUC' names no benchmark",
        ),
        ("tracker,LaSOT AUC,P\nA,57.1,56.9", "'P' names no benchmark"),
        ("tracker,VOT2018 A,VOT2018 R\nA,59.7,15.3", "Write 0.153 for 15.3"),
        ("A,57.1\nB,58.0", "needs a header"),
    ],
)
def test_what_could_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_quoted(text, KNOWN)


def test_a_file_from_excel(tmp_path):
    (tmp_path / "q.csv").write_bytes("tracker;LaSOT AUC\r\nÄ;57,1\r\n".encode("utf-8-sig"))
    assert list(read_quoted(tmp_path / "q.csv", KNOWN).rows) == ["Ä"]
    (tmp_path / "q.csv").write_bytes("tracker;LaSOT AUC\r\nÄ;57,1\r\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"q\.csv: This is not UTF-8"):
        read_quoted(tmp_path / "q.csv", KNOWN)
    with pytest.raises(InputError, match="Save it as CSV"):
        read_quoted(tmp_path / "q.xlsx", KNOWN)


@pytest.mark.parametrize(
    ("heading", "nearest"),
    [("LaSTO AUC", "LaSOT"), ("AO (GTO-10k)", "GOT-10k"), ("TrackNet P", "TrackingNet")],
)
def test_a_misspelt_benchmark_is_refused_with_the_nearest_name(heading, nearest):
    with pytest.raises(InputError, match=f"Did you mean '{nearest}'"):
        parse_quoted(f"tracker,{heading}\nA,57.1\n", KNOWN)


def test_other_benchmarks_are_not_taken_for_misspelt_ones():
    headings = ["OTB2013 AUC", "RGBT210 PR", "AUC on LaTOT", "Last year"]
    assert parse_quoted(f"tracker,{','.join(headings)}\n", KNOWN).columns == headings
