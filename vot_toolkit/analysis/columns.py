"""The score that a heading such as "LaSOT AUC" names."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..datasets import PRESETS, Preset
from ..errors import InputError, unknown
from .comparison import Comparison
from .conventions import choose_conventions
from .measure import Measure
from .scores import ranked_measures
from .speed import speed_measures

_MEASURE_SPELLINGS = {
    "success_auc": "auc suc succ success successrate s sr msr",
    "precision": "p pr pre prec precisionrate dp p20 mpr",
    "normalized_precision": "pnorm pn np npr nprec normp normprec normalisedprecision",
    "success_50": "sr050 sr50 op50",
    "success_75": "sr75 op75",
    "accuracy": "acc",
    "failures_per_100": "rob robustness",
    "tracked_share": "rob robustness",
    "robustness": "rob",
    "f_score": "f",
    "tracking_precision": "p pr precision",
    "tracking_recall": "r re recall",
}
"""What papers call a measure, besides its key and its label."""
_MEASURE_NAMES = {
    *" ".join(_MEASURE_SPELLINGS.values()).split(),
    *(key.replace("_", "") for key in _MEASURE_SPELLINGS),
    *("a", "ao", "eao", "sr05", "sr075"),
}
_BENCHMARK_SPELLINGS = {
    "otb100": "otb2015 otb15",
    "lasotext": "lasotextsub lasotextension",
    "nfs30": "nfs",
    "uav123": "uav",
}
_MISSPELT = 0.8
"""The likeness from which a name is taken for a slip."""
_REFERENCE = r"\[\d+\]|\\cite[a-z]*\{[^{}]*\}"
_REMARK = re.compile(rf"{_REFERENCE}|(?<=[\s_(-])test(?:[ -]?set)?(?![^\W_])", re.I)
"""What papers put after a benchmark's name without meaning another: a reference, or "test"."""


class ScoreColumn(NamedTuple):
    benchmark: str
    measure: Measure

    @property
    def label(self) -> str:
        """The measure's label without its explanation: R for "R (failures/100)"."""
        return self.measure.label.partition(" (")[0]

    def __str__(self) -> str:
        return f"{self.benchmark} {self.label}"


class ScoreColumns:
    """The columns of these benchmarks, and of the known ones on which scores can only be quoted."""

    def __init__(self, comparisons: Mapping[str, Comparison]) -> None:
        self._comparisons = comparisons
        self._presets = {preset.title: preset for preset in PRESETS.values()}
        self._named: dict[str, list[str]] = {}
        """The benchmarks of each spelling. The comparisons' own names come first, and the presets last."""
        further = {name: _further_spellings(name, one) for name, one in comparisons.items()}
        known = {title: _spellings(preset) for title, preset in self._presets.items()}
        for spellings in ({name: {plain(name)} for name in comparisons}, further, known):
            for spelling in set().union(*spellings.values()) - self._named.keys():
                self._named[spelling] = [name for name, own in spellings.items() if spelling in own]

    def benchmark(self, text: str) -> str | None:
        """The benchmark of this name, however it is spelled."""
        found = self._named.get(plain(text)) or self._named.get(plain(_REMARK.sub("", text)), [])
        if found[1:]:
            raise InputError(f"'{text.strip()}' may be {' or '.join(found)}. Write one of those.")
        return found[0] if found else None

    def find(self, heading: str) -> ScoreColumn | None:
        """The column of a heading that begins or ends with a benchmark's name, or else None."""
        if benchmark := self.benchmark(heading):
            example = self.customary(benchmark)[0]
            raise InputError(f"The column '{heading}' names no measure. Write, for example, '{example}'.")
        for name, measure in _halves(heading):
            if benchmark := self.benchmark(name):
                return self._column(benchmark, measure)
        return None

    def refuse_misspelt(self, heading: str) -> None:
        """Refuse a measure beside what is nearly a benchmark's name."""
        for name in (name for name, measure in _halves(heading) if is_measure(measure)):
            typed = plain(_REMARK.sub("", name))
            nearest = max(self._named, key=partial(_likeness, typed))
            if _likeness(typed, nearest) >= _MISSPELT:
                raise InputError(
                    f"The column '{heading}' names no known benchmark. Did you mean "
                    f"'{self._named[nearest][0]}'? If it is another, write '{heading} (unranked)'."
                )

    def is_namesake(self, benchmark: str) -> bool:
        """Whether a dataset only has the name of a known benchmark, and was not recognised as it."""
        preset = self._preset(benchmark)
        known = (one for one in self._presets.values() if not one.family)
        return (not preset or preset.family) and any(plain(benchmark) in _spellings(one) for one in known)

    def customary(self, benchmark: str) -> list[ScoreColumn]:
        """The columns that the benchmark's papers have, in their order, or else its headline measures."""
        columns, labels = {one.measure.key: one for one in self.all_of(benchmark)}, self._labels(benchmark)
        if labels and labels.keys() <= columns.keys():
            return [columns[key] for key in labels]
        return [one for one in columns.values() if one.measure.headline]

    def all_of(self, benchmark: str) -> list[ScoreColumn]:
        """Every column of a benchmark, beginning with that of the ranking measure."""
        one, preset, labels = (
            self._comparisons.get(benchmark),
            self._preset(benchmark),
            self._labels(benchmark),
        )
        source = one or self._presets[benchmark]
        convention = choose_conventions(source.convention, source.protocol, preset)[0]
        measures = ranked_measures(source.protocol, convention) + speed_measures(bool(one and one.realtime))
        return [ScoreColumn(benchmark, replace(m, label=labels.get(m.key, m.label))) for m in measures]

    def _column(self, benchmark: str, name: str) -> ScoreColumn:
        columns, wanted = self.all_of(benchmark), plain(name)
        found = [c for c in columns if wanted in map(plain, (c.label, c.measure.label, c.measure.key))]
        found += [c for c in columns if wanted in _MEASURE_SPELLINGS.get(c.measure.key, "").split()]
        if not found:
            raise unknown(f"measure of {benchmark}", name, [one.label for one in columns])
        return found[0]

    def _preset(self, benchmark: str) -> Preset | None:
        one = self._comparisons.get(benchmark)
        return one.dataset.preset if one else self._presets[benchmark]

    def _labels(self, benchmark: str) -> Mapping[str, str]:
        one, preset = self._comparisons.get(benchmark), self._preset(benchmark)
        return preset.measures if preset and not (one and one.protocol != preset.protocol) else {}


def _halves(heading: str) -> list[tuple[str, str]]:
    """Each way to cut a heading into a benchmark's name and a measure's, whichever comes first."""
    words = re.findall(r"[^\W_]+", re.sub(_REFERENCE, " ", heading))
    counts = range(min(len(words) - 1, 8), 0, -1)
    cuts = [(" ".join(words[:count]), " ".join(words[count:])) for count in counts]
    return [*cuts, *((second, first) for first, second in cuts[::-1])]


def _likeness(first: str, second: str) -> float:
    """From 0 to 1, by the names' letters. Other digits make another benchmark: RGBT210 is not RGBT234."""
    from difflib import SequenceMatcher

    if re.findall(r"\d", first) != re.findall(r"\d", second):
        return 0
    first, second = (re.sub(r"\d", "", name) for name in (first, second))
    return 1 if sorted(first) == sorted(second) else SequenceMatcher(None, first, second).ratio()


def is_measure(heading: str) -> bool:
    """Whether a heading, such as "AUC", names a measure and no benchmark."""
    return plain(heading) in _MEASURE_NAMES


def plain(text: str) -> str:
    """The letters and digits of a heading, in lower case."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _spellings(preset: Preset) -> set[str]:
    name = plain(preset.title)
    short_year = re.sub(r"(?<=\D)20(?=\d\d)", "", name)
    return {name, short_year, *_BENCHMARK_SPELLINGS.get(name, "").split()}


def _further_spellings(name: str, comparison: Comparison) -> set[str]:
    """A renamed benchmark has no other name: "GOT-10k val" is not what papers quote."""
    dataset, preset = comparison.dataset, comparison.dataset.preset
    if name != dataset.name:
        return set()
    of_preset = {*_spellings(preset), plain(preset.pytracking)} if preset else set()
    return {plain(dataset.path.stem), *of_preset} - {""}
