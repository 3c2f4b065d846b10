"""One protocol of an evaluation: where the running half hands over to the scoring half."""

from .analysis import Comparison, Convention, choose_conventions, compare
from .arguments import split_names
from .console import Console
from .datasets import Dataset
from .errors import InputError, unknown
from .options import EvaluateArguments, TuneArguments
from .plugins import Spec
from .protocols import PROTOCOLS
from .results import home_folder
from .runner import Resources, run_trackers
from .tracking import Settings

DEFAULT_FPS = 20.0


def choose_settings(
    protocol: str, chosen: EvaluateArguments | TuneArguments, dataset: Dataset
) -> tuple[Settings, Convention]:
    """How to run and score one of the chosen protocols; "" stands for the dataset's own."""
    fps = chosen["realtime"]
    if "realtime" in split_names(chosen["protocol"]):
        fps = (fps or DEFAULT_FPS) if protocol == "realtime" else None
    withheld = any(sequence.withheld for sequence in dataset)
    if protocol in ("", "realtime"):
        protocol = dataset.preset.protocol if dataset.preset else "one-pass" if withheld else "reset"
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, [*PROTOCOLS, "realtime"])
    if withheld and protocol in ("reset", "anchors"):
        raise InputError(
            f"{dataset.name} has only first boxes, so it can only be run with --protocol one-pass."
        )
    if chosen["convention"] == "all":
        raise InputError(
            "A run follows one convention. Afterwards, vot-run score --convention all compares them."
        )
    convention = choose_conventions(chosen["convention"], protocol, dataset.preset)[0]
    # Only a reset run depends on the convention, so only it goes out of date when that changes.
    deciding = (convention.name, convention.raster) if protocol == "reset" else ("exact", None)
    return Settings(protocol, *deciding, chosen["scale_start_box"], fps), convention


def run_and_score(
    specs: list[Spec], dataset: Dataset, chosen: EvaluateArguments, settings: Settings, convention: Convention
) -> Comparison:
    resources = Resources(
        devices=tuple(name.removeprefix("cuda:") for name in split_names(chosen["devices"])),
        workers=chosen["workers"],
        threads=chosen["threads"],
        scheduler=chosen["scheduler"],
        timeout=chosen["timeout"],
        startup_timeout=chosen["startup_timeout"],
        frame_memory=chosen["frame_memory"],
    )
    preset, results = dataset.preset, home_folder(chosen["results"], "results", dataset.name)
    usual = preset.repetitions if preset and preset.protocol == settings.name else 1
    with Console() as console:
        failed = run_trackers(
            specs,
            dataset,
            results,
            settings,
            resources=resources,
            progress=console,
            repetitions=chosen["repetitions"] or usual,
            seed=chosen["seed"],
            force=chosen["force"],
        )
    finished = [spec.name for spec in specs if spec.name not in failed]
    realtime = bool(settings.realtime)
    if finished and not any(sequence.withheld for sequence in dataset):
        comparison = compare(dataset, results, finished, settings.name, realtime, convention.name)[0]
    else:
        notes = [f"Only the benchmark's server can score the runs in {results}. See vot-run pack."]
        comparison = Comparison(
            dataset, settings.name, realtime, convention.name, notes=notes * bool(finished)
        )
    comparison.problems[:0] = failed.values()
    return comparison
