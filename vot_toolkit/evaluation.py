"""One protocol of an evaluation: where the running half hands over to the scoring half."""

from dataclasses import replace

from .analysis import Comparison, Convention, choose_conventions
from .analysis.compare import compare
from .arguments import only, split_names
from .console import Console
from .datasets import Dataset
from .errors import InputError, unknown
from .options import EvaluateArguments, ResourceOptions, TuneArguments
from .plugins import Spec
from .privacy import secrets_in, without_secrets
from .protocols import PROTOCOLS
from .results import home_folder
from .results.store import dataset_folder
from .runner import Request, Resources, run_trackers
from .tracking import Settings

DEFAULT_FPS = 20.0


def choose_settings(
    name: str, chosen: EvaluateArguments | TuneArguments, dataset: Dataset
) -> tuple[Settings, Convention]:
    """How to run and score one of the chosen protocols. The name "" stands for the dataset's own."""
    fps = chosen["realtime"]
    if "realtime" in split_names(chosen["protocol"]):
        fps = (fps or DEFAULT_FPS) if name == "realtime" else None
    withheld = any(sequence.withheld for sequence in dataset)
    if name in ("", "realtime"):
        name = dataset.protocol or ("one-pass" if withheld else "reset")
    if name not in PROTOCOLS:
        raise unknown("protocol", name, [*PROTOCOLS, "realtime"])
    if withheld and (PROTOCOLS[name].resets or PROTOCOLS[name].anchored):
        raise InputError(
            f"{dataset.name} has only first boxes, so it can only be run with --protocol one-pass."
        )
    if chosen["convention"] == "all":
        raise InputError(
            "A run follows one convention. Afterwards, vot-run score --convention all compares them."
        )
    convention = choose_conventions(chosen["convention"], name, dataset.preset)[0]
    settings = Settings(name, convention.name, convention.raster, chosen["scale_start_box"])
    if fps:
        own_rate = convention.realtime == "python" and not chosen["realtime"]
        settings = replace(settings, realtime=fps, realtime_rule=convention.realtime, own_rate=own_rate)
    return settings, convention


def run_and_score(
    specs: list[Spec], dataset: Dataset, chosen: EvaluateArguments, settings: Settings, convention: Convention
) -> Comparison:
    devices = tuple(name.removeprefix("cuda:") for name in split_names(chosen["devices"]))
    resources = Resources(**dict(only(ResourceOptions, chosen), devices=devices))  # type: ignore[arg-type]
    preset, results = dataset.preset, home_folder(chosen["results"], "results", dataset_folder(dataset))
    realtime, withheld = bool(settings.realtime), any(sequence.withheld for sequence in dataset)
    usual = preset.repetitions if preset and preset.protocol == settings.name and not realtime else 1
    repetitions = chosen["repetitions"] or usual
    request = Request(
        dataset,
        results,
        settings,
        repetitions,
        chosen["seed"],
        chosen["force"],
        chosen["keep"],
        chosen["dry_run"],
    )
    benchmark = (preset.pytracking if preset else "") or dataset.name.lower()
    benchmark = benchmark if withheld else benchmark.replace("got10k_test", "got10k_val")
    with Console() as console:
        failed = run_trackers([spec.for_benchmark(benchmark) for spec in specs], request, resources, console)
    finished = [] if request.dry_run else [spec.name for spec in specs if spec.name not in failed]
    if finished and not withheld:
        comparison = compare(dataset, results, finished, settings.name, realtime, convention.name)[0]
    else:
        note = f"Only the benchmark's server can score the runs in {results}. See vot-run pack."
        comparison = Comparison(
            dataset, settings.name, realtime, convention.name, notes=[note] if finished else []
        )
    secrets = [secret for spec in specs for secret in secrets_in(spec.params)]
    comparison.problems[:0] = [without_secrets(problem, secrets) for problem in failed.values()]
    return comparison
