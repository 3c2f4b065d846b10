"""An evaluation: where the running half hands over to the scoring half."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .analysis import Comparison, Convention, choose_conventions
from .analysis.compare import compare
from .arguments import split_names
from .console import Console
from .dataset_entries import Benchmark
from .datasets import Dataset
from .errors import InputError, lookup, refuse, unknown
from .options import EvaluateArguments, TuneArguments
from .plugins import Spec
from .privacy import without_secrets
from .protocols import PROTOCOLS
from .runner import Request, Resources, frames_to_run, run_trackers
from .scoring import SERVER_NOTE, is_withheld
from .tracking import Settings

DEFAULT_FPS = 20.0


def choose_settings(
    name: str, chosen: EvaluateArguments | TuneArguments, dataset: Dataset
) -> tuple[Settings, Convention]:
    """How to run and score one of the chosen protocols. The name "" stands for the dataset's own."""
    fps = chosen["realtime"]
    if "realtime" in split_names(chosen["protocol"]):
        fps = (fps or DEFAULT_FPS) if name == "realtime" else None
    withheld = is_withheld(dataset)
    if name in ("", "realtime"):
        name = dataset.protocol or ("one-pass" if withheld else "reset")
    if name not in PROTOCOLS:
        raise unknown("protocol", name, [*PROTOCOLS, "realtime"])
    if withheld and not PROTOCOLS[name].single_pass:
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


@dataclass
class Task:
    """The runs on one benchmark under one protocol."""

    name: str
    specs: list[Spec]
    request: Request
    convention: Convention

    def unscored(self) -> Comparison:
        settings = self.request.settings
        return Comparison(self.request.dataset, settings.name, bool(settings.realtime), self.convention.name)


def plan_tasks(specs: list[Spec], benchmark: Benchmark, chosen: EvaluateArguments) -> Iterator[Task]:
    """Make a task for each of the benchmark's protocols."""
    dataset, preset = benchmark.dataset, benchmark.dataset.preset
    known = {spec.name: spec for spec in specs}
    specs = [lookup("tracker", name, known) for name in dict.fromkeys(benchmark.trackers)] or specs
    theirs = (preset.pytracking if preset else "") or dataset.name.lower()
    theirs = theirs if is_withheld(dataset) else theirs.replace("got10k_test", "got10k_val")
    protocols = list(dict.fromkeys(benchmark.protocols)) or [""]
    own = chosen.copy()
    own["protocol"], own["convention"] = benchmark.protocols, benchmark.convention
    for protocol in protocols:
        settings, convention = choose_settings(protocol, own, dataset)
        usual = (
            preset.repetitions if preset and preset.protocol == settings.name and not settings.realtime else 1
        )
        request = Request(
            dataset,
            benchmark.results,
            settings,
            chosen["repetitions"] or usual,
            chosen["seed"],
            chosen["force"],
            chosen["keep"],
            chosen["dry_run"],
        )
        name = f"{benchmark.name} ({protocol})" if protocols[1:] else benchmark.name
        yield Task(name, [spec.for_benchmark(theirs) for spec in specs], request, convention)


def run_and_score(tasks: list[Task], chosen: EvaluateArguments) -> list[Comparison]:
    """Do the tasks as one job: the input of them all is checked first, and they share a progress bar."""
    resources = Resources.from_options(chosen)
    frames = _count_frames(tasks, resources) if tasks[1:] else [0]
    with Console() as console:
        secrets = [secret for task in tasks for spec in task.specs for secret in spec.secrets]
        progress, failures = _JobProgress(console, secrets), []
        for index, task in enumerate(tasks):
            progress.begin(sum(frames[index + 1 :]))
            if tasks[1:]:
                console.say(f"On {task.name}:")
            failures.append(run_trackers(task.specs, task.request, resources, progress))
    return list(map(_score, tasks, failures))


def _count_frames(tasks: list[Task], resources: Resources) -> list[int]:
    frames, problems = [], []
    for task in tasks:
        try:
            frames.append(frames_to_run(task.specs, task.request, resources))
        except InputError as error:
            problems.append(str(error))
    refuse(list(dict.fromkeys(problems)))
    return frames


class _JobProgress:
    """Shows a task's progress as a part of the whole job's, and its messages without secrets."""

    def __init__(self, console: Console, secrets: list[str]) -> None:
        self._console, self._secrets = console, secrets
        self._earlier = self._done = self._later = 0

    def say(self, message: str) -> None:
        self._console.say(without_secrets(message, self._secrets))

    def begin(self, later_frames: int) -> None:
        self._earlier, self._done, self._later = self._earlier + self._done, 0, later_frames

    def advance(self, frames_done: int, frames_left: int) -> None:
        self._done = frames_done
        self._console.advance(self._earlier + frames_done, frames_left + self._later)


def _score(task: Task, failed: dict[str, str]) -> Comparison:
    request, comparison = task.request, task.unscored()
    finished = [] if request.dry_run else [spec.name for spec in task.specs if spec.name not in failed]
    if finished and is_withheld(request.dataset):
        comparison.notes.append(SERVER_NOTE.format(request.results))
    elif finished:
        wanted = comparison.protocol, comparison.realtime, comparison.convention
        comparison = compare(request.dataset, request.results, finished, *wanted)[0]
    secrets = [secret for spec in task.specs for secret in spec.secrets]
    comparison.problems[:0] = [without_secrets(problem, secrets) for problem in failed.values()]
    return comparison
