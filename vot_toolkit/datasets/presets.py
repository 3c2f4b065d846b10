"""The known benchmarks. One row holds all that is known of each, but for its sequences in benchmarks.json."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache


@dataclass(frozen=True)
class Challenge:
    """A VOT challenge, as the official toolkit defines it."""

    folder: str
    """Where its `description.json` lies on the server."""
    stack: str
    """The official toolkit's name for it, which a submission states."""
    experiments: tuple[str, ...] = ("baseline",)

    @property
    def description(self) -> str:
        return f"{self.folder}/description.json"


@dataclass(frozen=True)
class Site:
    """Where a benchmark's authors hand it out, often after a sign-up."""

    address: str
    paths: str
    """Examples of its files as it unpacks, with spaces between them."""
    split: str = ""
    """The folder within it to give as the dataset."""


@dataclass(frozen=True, eq=False)
class Preset:
    """A benchmark: how it is run, scored, recognised and fetched."""

    title: str
    protocol: str
    convention: str
    count: int = 0
    """The number of its sequences; 0 if that depends on the split."""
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
    layout: str = ""
    """The `Sequence.layout` that it unpacks in."""
    names: str = ""
    """A pattern for its sequences' names, which tells it from other data in that layout."""
    family: bool = False
    """It is a set of rules and not a fixed set of videos, so a dataset keeps its folder's name."""
    clip_suffix: str = ""
    """A pattern for the end of the names of sequences that are cut from one video."""
    one_truth: bool = False
    """It is scored against the colour channel's ground truth alone."""
    empty_is_absent: bool = False
    """Its toolkit flags the frames with an empty box as absent, but it unpacks without those flags."""
    scored_tag: str = ""
    """Only the frames with this tag are scored."""
    source: Challenge | Site | None = None
    checked: str = "description"
    """Scores were compared with its toolkit's on "real" or "seeded" results, or follow a "description"."""

    @property
    def name(self) -> str:
        return loose(self.title)


@cache
def loose(name: str) -> str:
    """Drop the case and punctuation that toolkits disagree on. car1_1 stays apart from car11."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[-_. ]+", "-", name)).lower()


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


OTB_ATTRIBUTES = dict(
    zip(
        _names("IV, OPR, SV, OCC, DEF, MB, FM, IPR, OV, BC, LR"),
        _names(
            "Illumination Variation, Out-of-Plane Rotation, Scale Variation, Occlusion, Deformation, "
            "Motion Blur, Fast Motion, In-Plane Rotation, Out-of-View, Background Clutters, Low Resolution"
        ),
    )
)
_OTB_FLAGS = tuple(OTB_ATTRIBUTES.values())
_LASOT_FLAGS = _names(
    "Illumination Variation, Partial Occlusion, Deformation, Motion Blur, Camera Motion, Rotation, "
    "Background Clutter, Viewpoint Change, Scale Variation, Full Occlusion, Fast Motion, Out-of-View, "
    "Low Resolution, Aspect Ratio Change"
)
_UAV_FLAGS = _names(
    "Scale Variation, Aspect Ratio Change, Low Resolution, Fast Motion, Full Occlusion, Partial Occlusion, "
    "Out-of-View, Background Clutter, Illumination Variation, Viewpoint Change, Camera Motion, Similar Object"
)

_AUC_P = {"success_auc": "AUC", "precision": "P"}
_AUC_PNORM_P = {"success_auc": "AUC", "normalized_precision": "P-Norm", "precision": "P"}
_MPR_MSR = {"precision": "MPR", "success_auc": "MSR"}
_PR_RE_F = {"tracking_precision": "Pr", "tracking_recall": "Re", "f_score": "F"}
_Q_A_R = {"quality": "Q", "accuracy": "A", "robustness": "R"}
_VOTS = _Q_A_R | {"nre": "NRE", "dre": "DRE", "adq": "ADQ"}

_OLD = "This challenge used an older rasteriser. It is scored with `exact`, so published figures differ."
_SHORT_TERM = ("baseline", "realtime", "unsupervised")
_LONG_TERM = ("longterm", "redetection")
_RGBD = "rgbd-unsupervised"
_LASOT_SITE = "http://vision.cs.stonybrook.edu/~lasot/"
_LASOT_FILES = "<class>/<class>-1/img/00000001.jpg <class>/<class>-1/groundtruth.txt"
_RGBT_FILES = (
    "<sequence>/visible/*.jpg <sequence>/infrared/*.jpg <sequence>/visible.txt <sequence>/infrared.txt"
)
_OTB_SITE = Site(
    "http://cvlab.hanyang.ac.kr/tracker_benchmark/", "<sequence>/img/0001.jpg <sequence>/groundtruth_rect.txt"
)
_NFS_SITE = Site(
    "http://ci2cv.net/nfs/index.html", "<sequence>/30/<sequence>/00001.jpg <sequence>/30/<sequence>.txt"
)
_UAV_SITE = "https://cemse.kaust.edu.sa/ivul/uav123/"

# fmt: off
_VOT = (
    Preset("VOT2013", "reset", "exact", 16, None, 15, _OLD, source=Challenge("vot2013/dataset", "vot2013")),
    Preset("VOT2014", "reset", "exact", 25, None, 15, _OLD, source=Challenge("vot2014/dataset", "vot2014")),
    Preset("VOT2015", "reset", "exact", 60, (108, 371), 15, _OLD,
           source=Challenge("vot2015/dataset", "vot2015/rgb")),
    Preset("VOT2016", "reset", "pysot", 60, (108, 371), 15,
           source=Challenge("vot2016/main", "vot2016/rgb", ("baseline", "unsupervised"))),
    Preset("VOT2017", "reset", "pysot", 60, (100, 356), 15,
           source=Challenge("vot2017/main", "vot2017", _SHORT_TERM)),
    Preset("VOT2018", "reset", "pysot", 60, (100, 356), 15, pytracking="vot", checked="real",
           source=Challenge("vot2018/main", "vot2018/shortterm", _SHORT_TERM)),
    Preset("VOT2019", "reset", "pysot", 60, (46, 291), 15,
           source=Challenge("vot2019/main", "vot2019/shortterm", _SHORT_TERM)),
    Preset("VOT2020", "anchors", "vot-python", 60, (115, 755), checked="seeded",
           source=Challenge("vot2020/shortterm", "vot2020/shortterm", _SHORT_TERM)),
    Preset("VOT2021", "anchors", "vot-python", 60, (115, 755),
           source=Challenge("vot2021/shortterm", "vot2021/shortterm", _SHORT_TERM)),
    Preset("VOT2022", "anchors", "vot-python", 62, (115, 755),
           source=Challenge("vot2022/sts", "vot2022/shortterm", _SHORT_TERM)),
    Preset("VOT2022-STb", "anchors", "vot-python", 62, (115, 755),
           source=Challenge("vot2022/stb", "vot2022/shorttermbox", _SHORT_TERM)),
    Preset("VOT-LT", "long-term", "vot-python", checked="seeded"),
    Preset("VOT-LT2018", "long-term", "vot-python", 35,
           source=Challenge("vot2018/longterm", "vot2018/longterm", _LONG_TERM)),
    Preset("VOT-LT2019", "long-term", "vot-python", 50,
           source=Challenge("vot2019/longterm", "vot2019/longterm", _LONG_TERM)),
    Preset("VOT-LT2020", "long-term", "vot-python", 50,
           source=Challenge("vot2019/longterm", "vot2020/longterm", _LONG_TERM)),
    Preset("VOT-LT2021", "long-term", "vot-python", 50,
           source=Challenge("vot2019/longterm", "vot2021/longterm", _LONG_TERM)),
    Preset("VOT-LT2022", "long-term", "vot-python", 50,
           source=Challenge("vot2022/lt", "vot2022/longterm", _LONG_TERM)),
)
_ONE_PASS = (
    Preset("OTB", "one-pass", "pytracking", measures=_AUC_P, attributes=_OTB_FLAGS, pytracking="otb",
           source=_OTB_SITE, checked="real"),
    Preset("OTB100", "one-pass", "pytracking", 100, measures=_AUC_P, attributes=_OTB_FLAGS, pytracking="otb",
           source=_OTB_SITE, checked="real"),
    Preset("LaSOT", "one-pass", "pytracking", 280, measures=_AUC_PNORM_P, attributes=_LASOT_FLAGS,
           pytracking="lasot", layout="lasot", checked="real",
           source=Site(_LASOT_SITE, f"testing_set.txt {_LASOT_FILES}")),
    Preset("LaSOT-ext", "one-pass", "pytracking", 150, measures=_AUC_PNORM_P, attributes=_LASOT_FLAGS,
           pytracking="lasot_extension_subset", layout="lasot", source=Site(_LASOT_SITE, _LASOT_FILES),
           names="(atv|badminton|cosplay|dancingshoe|footbag|frisbee|jianzi|lantern|misc|opossum|paddle|"
                 r"raccoon|rhino|skatingshoe|wingsuit)-\d+"),
    Preset("GOT-10k", "one-pass", "got10k", repetitions=3, pytracking="got10k_test", checked="seeded",
           measures={"average_overlap": "AO", "success_50": "SR0.5", "success_75": "SR0.75"},
           source=Site("http://got-10k.aitestunion.com/",
                       "val/list.txt val/<sequence>/00000001.jpg val/<sequence>/groundtruth.txt", "val")),
    Preset("TrackingNet", "one-pass", "trackingnet", measures=_AUC_PNORM_P, pytracking="trackingnet",
           source=Site("https://tracking-net.org/",
                       "TEST/frames/<sequence>/0.jpg TEST/anno/<sequence>.txt", "TEST")),
    Preset("TNL2K", "one-pass", "otb-matlab", 700, measures=_AUC_PNORM_P, pytracking="tnl2k", layout="tnl2k",
           attributes=_names("CM, ROT, DEF, FOC, IV, OV, POC, VC, SV, BC, MB, ARC, LR, FM, AS, TC, MS"),
           empty_is_absent=True, checked="seeded",
           source=Site("https://github.com/wangxiao5791509/TNL2K_evaluation_toolkit",
                       "<sequence>/imgs/* <sequence>/groundtruth.txt <sequence>/language.txt")),
    Preset("VastTrack", "one-pass", "otb-matlab", 3500, measures=_AUC_PNORM_P, pytracking="vasttrack",
           attributes=_names("LR, SV, FM, ARC, IV, INV, DEF, ROT, BC, MB"), layout="vasttrack",
           names=r".+-\d+", empty_is_absent=True, checked="seeded",
           source=Site("https://github.com/HengLan/VastTrack",
                       "test/<class>/<class>-1/imgs/* test/<class>/<class>-1/Groundtruth.txt", "test")),
    Preset("UAV123", "one-pass", "pytracking", 123, measures=_AUC_P, attributes=_UAV_FLAGS, pytracking="uav",
           prefix="uav_", clip_suffix=r"_\d+$",
           source=Site(_UAV_SITE, "data_seq/UAV123/<video>/000001.jpg anno/UAV123/<sequence>.txt")),
    Preset("UAV10fps", "one-pass", "pytracking", 123, measures=_AUC_P, attributes=_UAV_FLAGS,
           clip_suffix=r"_\d+$",
           source=Site(_UAV_SITE, "data_seq/UAV123_10fps/<video>/000001.jpg anno/UAV123_10fps/<sequence>.txt",
                       "anno/UAV123_10fps")),
    Preset("UAV20L", "one-pass", "pytracking", 20, measures=_AUC_P, attributes=_UAV_FLAGS,
           source=Site(_UAV_SITE, "data_seq/UAV123/<video>/000001.jpg anno/UAV20L/<sequence>.txt",
                       "anno/UAV20L")),
    Preset("NfS30", "one-pass", "pytracking", 100, measures=_AUC_P, pytracking="nfs", prefix="nfs_",
           source=_NFS_SITE),
    Preset("NfS240", "one-pass", "pytracking", 100, measures=_AUC_P,
           source=replace(_NFS_SITE, paths=_NFS_SITE.paths.replace("30", "240"))),
    Preset("TC128", "one-pass", "pytracking", 129, measures=_AUC_P, attributes=_OTB_FLAGS, pytracking="tc128",
           prefix="tpl_", layout="tc128",
           source=Site("http://www.dabi.temple.edu/~hbling/data/TColor-128/TColor-128.html",
                       "<sequence>/img/0001.jpg <sequence>/<sequence>_gt.txt "
                       "<sequence>/<sequence>_frames.txt")),
    Preset("AVisT", "one-pass", "pytracking", 120, pytracking="avist", layout="avist",
           measures={"success_auc": "AUC", "success_50": "OP50", "success_75": "OP75"},
           source=Site("https://sites.google.com/view/avist-benchmark",
                       "sequences/<sequence>/img_00001.jpg anno/<sequence>.txt "
                       "full_occlusion/* out_of_view/*")),
    Preset("DTB70", "one-pass", "otb-matlab", 70, measures=_AUC_P, pytracking="dtb70", layout="otb",
           attributes=_names("Scale Variation, Aspect Ratio Variation, Occlusion, Deformation, "
                             "Fast Camera Motion, In-Plane Rotation, Out-of-Plane Rotation, Out-of-View, "
                             "Background Clutter, Similar Objects, attribute 11"),
           source=Site("https://github.com/flyers/drone-tracking",
                       "<sequence>/img/* <sequence>/groundtruth_rect.txt"), checked="real"),
    Preset("UAVDT", "one-pass", "otb-matlab", 50, measures=_AUC_P, layout="split", checked="real",
           attributes=_names("Background Clutter, Camera Motion, Object Motion, Small Object, "
                             "Illumination Variation, Object Blur, Scale Variation, Long-Term Tracking, "
                             "Large Occlusion"),
           source=Site("https://sites.google.com/view/grli-uavdt",
                       "sequences/<sequence>/* anno/<sequence>_gt.txt anno/att/<sequence>_att.txt")),
    Preset("VisDrone", "one-pass", "otb-matlab", measures=_AUC_P, layout="split", names=r"uav\d{7}_\d{5}_s",
           source=Site("https://github.com/VisDrone/VisDrone-Dataset",
                       "sequences/<sequence>/* annotations/<sequence>.txt")),
)
_MULTI_CHANNEL = (
    Preset("LasHeR", "one-pass", "otb-matlab", 245, layout="rgbt", one_truth=True, checked="real",
           measures={"precision": "PR", "normalized_precision": "NPR", "success_auc": "SR"},
           attributes=_names("NO, PO, TO, HO, MB, LI, HI, AIV, LR, DEF, BC, SA, CM, TC, FL, OV, FM, SV, ARC"),
           source=Site("https://github.com/BUGPLEASEOUT/LasHeR", _RGBT_FILES)),
    Preset("RGBT234", "one-pass", "rgbt", 234, measures=_MPR_MSR, layout="rgbt", checked="real",
           source=Site("https://sites.google.com/view/ahutracking001/", _RGBT_FILES)),
    Preset("GTOT", "one-pass", "gtot-matlab", 50, measures=_MPR_MSR, layout="gtot", checked="real",
           source=Site("https://github.com/xuboyue1999/RGBT-Tracking",
                       "<sequence>/v/*.png <sequence>/i/*.png <sequence>/groundTruth_v.txt "
                       "<sequence>/groundTruth_i.txt")),
    Preset("VTUAV", "one-pass", "exact", layout="vtuav", family=True,
           note="Only the annotated frames are scored. The figures were not compared with VTUAV's toolkit.",
           source=Site("https://zhang-pengyu.github.io/DUT-VTUAV/",
                       "<sequence>/rgb/*.jpg <sequence>/ir/*.jpg <sequence>/rgb.txt <sequence>/ir.txt")),
    Preset("VisEvent", "one-pass", "otb-matlab", 320, pytracking="visevent", layout="visevent",
           measures={"precision": "PR", "normalized_precision": "NPR", "success_auc": "SR"}, checked="real",
           attributes=_names("CM, ROT, DEF, FOC, LI, OV, POC, VC, SV, BC, MB, ARC, FM, NMO, IV, OE, BOM"),
           source=Site("https://github.com/wangxiao5791509/VisEvent_SOT_Benchmark",
                       "testlist.txt <sequence>/vis_imgs/*.bmp <sequence>/event_imgs/*.bmp "
                       "<sequence>/groundtruth.txt <sequence>/absent_label.txt")),
    Preset("DepthTrack", "long-term", "vot-python", 50, measures=_PR_RE_F, experiment=_RGBD, layout="rgbd",
           names=r".+\d_(indoor|wild)", checked="real",
           source=Site("https://github.com/xiaozai/DeT",
                       "<sequence>/color/00000001.jpg <sequence>/depth/00000001.png "
                       "<sequence>/groundtruth.txt")),
    Preset("CDTB", "long-term", "vot-python", 80, measures=_PR_RE_F, experiment=_RGBD, layout="rgbd",
           source=Challenge("vot2019/rgbd", "vot2021/rgbd", (_RGBD,))),
    Preset("RGB-D", "long-term", "vot-python", measures=_PR_RE_F, experiment=_RGBD, layout="rgbd",
           family=True),
    Preset("VOT-RGBD2022", "anchors", "vot-python", 127, (115, 755), layout="rgbd-anchors", names=".+",
           measures={"eao": "EAO", "accuracy": "A", "tracked_share": "R"}, checked="real",
           source=Challenge("vot2022/rgbd", "vot2022/rgbd")),
)
_VOTS_FAMILY = Preset("VOTS", "vots", "vot-python", measures=_VOTS, checked="seeded")
_MULTI_TARGET = (
    replace(_VOTS_FAMILY, title="VOTSt", layout="vots", family=True, scored_tag="evaluation",
            source=Challenge("vots2024/vost-val", "vots2025/votstval")),
    replace(_VOTS_FAMILY, layout="vots", family=True, source=Challenge("vots2023/dataset", "vots2025/main")),
    replace(_VOTS_FAMILY, title="VOTS2023", source=Challenge("vots2023/dataset", "vots2023")),
    replace(_VOTS_FAMILY, title="VOTS2024", source=Challenge("vots2023/dataset", "vots2024/main")),
    replace(_VOTS_FAMILY, title="VOTS2025", source=Challenge("vots2023/dataset", "vots2025/main")),
    replace(_VOTS_FAMILY, title="VOTSt2024", source=Challenge("vots2024/vost", "vots2024/votst")),
    replace(_VOTS_FAMILY, title="VOTSt2025", source=Challenge("vots2024/vost", "vots2025/votst")),
    Preset("DiDi", "vots", "vot-python", measures=_Q_A_R, layout="didi", checked="seeded",
           source=Site("https://github.com/jovanavidenovic/DAM4SAM",
                       "<sequence>/color/00000001.jpg <sequence>/groundtruth.txt "
                       "<sequence>/first_frame_segm.txt")),
    Preset("DAVIS", "davis", "davis", measures={"j_and_f": "J&F", "j_mean": "J", "f_mean": "F"},
           pytracking="dv2017_val", layout="davis", family=True, checked="real",
           source=Site("https://davischallenge.org/",
                       "JPEGImages/480p/<video>/00000.jpg Annotations/480p/<video>/00000.png "
                       "ImageSets/2017/val.txt")),
    Preset("MOT", "reset", "exact", family=True,
           source=Site("https://motchallenge.net/",
                       "train/<video>/img1/000001.jpg train/<video>/gt/gt.txt", "train")),
)
# fmt: on

PRESETS = {preset.name: preset for preset in (*_VOT, *_ONE_PASS, *_MULTI_CHANNEL, *_MULTI_TARGET)}
"""The benchmarks by name. Of those that share a layout, the first that fits is taken."""
