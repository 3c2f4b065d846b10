"""Several benchmarks together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from ..datasets import Dataset, loose
from ..errors import lookup
from .comparison import Comparison
from .measure import Measure
from .uncertainty import Difference, Estimate, differences

OVERALL = Measure("overall", "Mean", higher_is_better=True)
"""The mean of the benchmarks' ranking scores. These are all shares, and each benchmark weighs the same."""


def benchmark_name(dataset: Dataset) -> str:
    """The dataset's name in a study. Public data is told apart from the test set that papers report on."""
    on_a_server = dataset.preset and dataset.preset.pytracking.endswith("_test")
    if on_a_server and not any(sequence.withheld for sequence in dataset):
        return f"{dataset.name} {'train' if dataset.path.name == 'train' else 'val'}"
    return dataset.name


class Overall(NamedTuple):
    """How a variant does against the baseline on all the benchmarks together."""

    benchmarks: list[str]
    """Those on which both have the ranking score on enough videos."""
    difference: Difference


@dataclass
class Study:
    """A comparison for each benchmark. `study["LaSOT"]` is one of them."""

    comparisons: dict[str, Comparison]
    report: Path | None = None
    """The overview page, once one has been written."""

    @classmethod
    def of(cls, comparison: Comparison) -> "Study":
        return cls({benchmark_name(comparison.dataset): comparison})

    def __getitem__(self, benchmark: str) -> Comparison:
        return lookup("benchmark", benchmark, self.comparisons)

    def __repr__(self) -> str:
        return f"<Study of {len(self.trackers)} trackers on {', '.join(self.comparisons)}>"

    @property
    def trackers(self) -> list[str]:
        """The trackers with scores on any benchmark, in the order of their mean place in its rankings."""
        places = defaultdict(list)
        for comparison in self.comparisons.values():
            for place, name in enumerate(comparison.trackers):
                places[name].append((place + 0.5) / len(comparison.trackers))
        return sorted(places, key=lambda name: fmean(places[name]))

    @property
    def problems(self) -> list[str]:
        return [f"{name}: {problem}" for name, one in self.comparisons.items() for problem in one.problems]

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, one in self.comparisons.items() for note in one.notes]

    def against(self, baseline: str, variants: Iterable[str] | None = None) -> dict[str, Overall]:
        """One verdict for each variant, by default every other tracker, corrected for their number.

        A variant that shares no benchmark of enough videos with the baseline has none.
        """
        known = dict.fromkeys(self.trackers)
        names = list(dict.fromkeys([baseline, *(known if variants is None else variants)]))
        for name in names:
            lookup("tracker", name, known)
        own = {name: self._ranking_estimates(name) for name in names}
        shared = {name: [one for one in own[name] if one in own[baseline]] for name in names[1:]}
        shared = {name: benchmarks for name, benchmarks in shared.items() if benchmarks}
        places = self._video_places()
        # The baseline has a mean for each variant, over that variant's benchmarks.
        means = {
            f"{side}:{variant}": mean_estimate([(own[name][one], places[one]) for one in benchmarks], places)
            for variant, benchmarks in shared.items()
            for side, name in (("variant", variant), ("baseline", baseline))
        }
        found = differences(OVERALL, means, [(f"variant:{name}", f"baseline:{name}") for name in shared])
        return {
            name: Overall(benchmarks, difference._replace(tracker=name, other=baseline))
            for (name, benchmarks), difference in zip(shared.items(), found)
        }

    def renamed(self, names: Mapping[str, str]) -> "Study":
        """The study with these trackers under their new names."""
        if not names:
            return self
        return Study({benchmark: _renamed(one, names) for benchmark, one in self.comparisons.items()})

    def to_dict(self) -> dict[str, Any]:
        """The content of `scores.json`."""
        benchmarks = {name: comparison.to_dict() for name, comparison in self.comparisons.items()}
        return {"schema": 1, "version": __version__, "benchmarks": benchmarks}

    def _ranking_estimates(self, tracker: str) -> dict[str, Estimate]:
        return {
            name: estimate
            for name, one in self.comparisons.items()
            if tracker in one.trackers and (estimate := one[tracker].estimates[None].get(one.measures[0].key))
        }

    def _video_places(self) -> dict[str, np.ndarray]:
        """Number each benchmark's videos, in the order of `Estimate.left_out`.

        Videos of one name get one number. Benchmarks share footage, and it is evidence only once.
        """
        numbers: dict[str, int] = {}
        return {
            name: np.array(
                [numbers.setdefault(loose(v), len(numbers)) for v in sorted({s.video for s in one.dataset})]
            )
            for name, one in self.comparisons.items()
        }


def _renamed(comparison: Comparison, names: Mapping[str, str]) -> Comparison:
    new = {name: names.get(name, name) for name in comparison.trackers}
    return replace(
        comparison,
        trackers={new[name]: replace(one, name=new[name]) for name, one in comparison.trackers.items()},
        differences=[d._replace(tracker=new[d.tracker], other=new[d.other]) for d in comparison.differences],
    )


def mean_estimate(parts: list[tuple[Estimate, np.ndarray]], places: dict[str, np.ndarray]) -> Estimate:
    """The mean of estimates, each with the numbers of its videos among those of all the `places`."""
    size = 1 + max(numbers.max() for numbers in places.values())
    influence = np.zeros(size)
    for estimate, numbers in parts:
        # The jackknife's variance is (V − 1) / V times the sum of the squares, for a part as for the whole.
        weight = np.sqrt((1 - 1 / len(numbers)) / (1 - 1 / size)) / len(parts)
        np.add.at(influence, numbers, weight * (estimate.left_out - estimate.left_out.mean()))
    own = [estimate for estimate, _ in parts]
    value, unseen = fmean(one.value for one in own), fmean(one.unseen for one in own)
    return Estimate(value, min(one.videos for one in own), value + influence, unseen)
