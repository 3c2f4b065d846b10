"""What the scoring of every protocol has in common."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...datasets import Dataset, Sequence
from ...parallel import parallel_map
from ...regions import Overlap
from ...results import Run
from ..conventions import Convention
from ..measure import Curve, Measure, Sums


@dataclass(frozen=True)
class Reference:
    """One sequence's ground truth under a convention, prepared once for all trackers."""

    sequence: Sequence
    convention: Convention

    @cached_property
    def overlap(self) -> Overlap:
        sequence = self.sequence
        return Overlap(sequence.truth, sequence.size, self.convention.raster, sequence.ignore)

    @cached_property
    def tags(self) -> list[str]:
        return [name for name, frames in self.sequence.tags.items() if frames.any()]

    @cached_property
    def selections(self) -> np.ndarray:
        """(A, N) the selections of frames that get scores: all the frames, and then those of each tag."""
        everything = np.ones(len(self.sequence), bool)
        return np.array([everything, *(self.sequence.tags[name] for name in self.tags)])


@dataclass
class Tally:
    """What one tracker's runs on one sequence contribute to its scores."""

    sums: dict[str, np.ndarray]
    """Each sum has one row for each of the reference's selections."""
    overlaps: list[np.ndarray]
    """Each run's (N,) overlaps, which are NaN on the frames that it does not cover."""
    failures: list[np.ndarray] | None = None
    """The frames on which each run failed, in a protocol that decides this itself."""
    details: list[Any] = field(default_factory=list)
    """Whatever the scorer needs for `overall_curves`."""


class Scorer:
    """Scores trackers on one dataset under one convention. A protocol gives `measures` and `tally`."""

    measures: ClassVar[list[Measure]]
    """The first one ranks the trackers."""
    eao_interval: tuple[int, int] | None = None

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        self.dataset, self.protocol, self.convention = dataset, protocol, convention
        self.references = [Reference(sequence, convention) for sequence in dataset]

    @staticmethod
    def needs_image_size(convention: Convention) -> bool:
        return True

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        raise NotImplementedError

    def tally_all(self, runs: list[list[Run]], workers: int = 1) -> list[Tally]:
        """The tallies of one tracker's runs on every sequence."""
        return parallel_map(lambda pair: self.tally(*pair), list(zip(self.references, runs)), workers)

    def curves(self, sums: Sums) -> dict[str, Curve]:
        """The curves that follow from the totals of the dataset, or from those of one attribute."""
        return {}

    def summaries(self) -> dict[str, str]:
        """How each curve's score follows from it, in words, where that depends on the convention."""
        return {}

    def overall_curves(self, tallies: list[Tally]) -> dict[str, Curve]:
        """The curves that are too long to be kept as sums for each sequence."""
        return {}

    def with_events(self, sums: Sums, count: float) -> Sums:
        """The totals, had the protocol's rare event happened so many more times."""
        return sums

    def dataset_notes(self) -> list[str]:
        """What a reader should know about how the dataset is scored."""
        return []

    def notes(self, runs: list[list[Run]]) -> list[str]:
        """What a reader should know about how one tracker's runs were scored."""
        return []
