"""Intervals and verdicts, from resampling the videos."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from .measure import Measure, Sums, compute_all

MIN_VIDEOS = 5
RESAMPLES = 2000
ALPHA = 0.05
UNSEEN_EVENTS = float(-np.log(ALPHA / 2))
"""An event that is expected 3.7 times still fails to happen in one trial of 40."""

Verdict = Literal["better", "worse", "not distinguishable"]


@dataclass(frozen=True)
class Estimate:
    """One tracker's score on one measure, and how it moves with the choice of videos."""

    value: float
    videos: int
    """The number of videos on which the measure is defined."""
    left_out: np.ndarray
    """(V,) the score without each video in turn."""
    resampled: np.ndarray | None
    """(RESAMPLES,) the score of each resample. An attribute's videos are not resampled."""
    unseen: float
    """How far the score would move on events too rare to show in these videos, up or down by its sign."""


class Difference(NamedTuple):
    """The score of `tracker` minus that of `other`, on the same videos."""

    tracker: str
    other: str
    measure: str
    difference: float
    interval: tuple[float, float]
    """The 95% interval, for this pair alone."""
    verdict: Verdict
    """How `tracker` does against `other`, corrected for the number of pairs that were compared."""
    error: float
    """The standard error of the difference."""
    detectable: float
    """The smallest difference that would have had a verdict, after that correction."""

    def reversed(self) -> "Difference":
        opposite: dict[Verdict, Verdict] = {"better": "worse", "worse": "better"}
        return self._replace(
            tracker=self.other,
            other=self.tracker,
            difference=-self.difference,
            interval=(-self.interval[1], -self.interval[0]),
            verdict=opposite.get(self.verdict, self.verdict),
        )


def resample_counts(videos: int) -> np.ndarray:
    """(RESAMPLES, V) how often each video is drawn. The seed is fixed, so a rerun prints the same."""
    drawn = np.random.default_rng(0).integers(videos, size=(RESAMPLES, videos))
    drawn += videos * np.arange(RESAMPLES)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def estimates(
    measures: list[Measure],
    by_video: Sums,
    counts: np.ndarray | None,
    with_events: Callable[[Sums, float], Sums],
) -> dict[str, Estimate]:
    """From (V, ...) sums, an estimate of each measure that is defined on enough videos."""
    total = {key: rows.sum(axis=0) for key, rows in by_video.items()}
    videos = {key: int(np.sum(own == own)) for key, own in compute_all(measures, by_video).items()}
    measures = [measure for measure in measures if videos.get(measure.key, 0) >= MIN_VIDEOS]
    values, with_more = (compute_all(measures, sums) for sums in (total, with_events(total, UNSEEN_EVENTS)))
    left_out = compute_all(measures, _OnDemand(lambda key: total[key] - by_video[key]))
    resampled = (
        {} if counts is None else compute_all(measures, _OnDemand(lambda k: _draw(counts, by_video[k])))
    )
    found = {}
    for measure in measures:
        key, value = measure.key, float(values[measure.key])
        unseen = float(with_more[key]) - value
        found[key] = Estimate(value, videos[key], left_out[key], resampled.get(key), unseen)
    return found


def interval(estimate: Estimate) -> tuple[float, float]:
    """A 95% percentile interval, widened as Student's t is for the small number of videos."""
    assert estimate.resampled is not None
    ranked = np.sort(estimate.resampled[~np.isnan(estimate.resampled)])
    videos = estimate.videos
    tail = int(NormalDist().cdf(-_critical(ALPHA, videos) * np.sqrt(videos / (videos - 1))) * len(ranked))
    ends = float(ranked[tail]), float(ranked[-1 - tail]), estimate.value + estimate.unseen
    return min(ends), max(ends)


def differences(
    measure: Measure, trackers: Mapping[str, Estimate], pairs: Iterable[tuple[str, str]]
) -> Iterator[Difference]:
    """The difference of each pair with estimates. The verdicts hold together at 5%, by Holm's method."""
    place = {name: index for index, name in enumerate(trackers)}
    pairs = [(a, b) for a, b in pairs if a in place and b in place]
    if not pairs:
        return
    first, second = np.array([(place[a], place[b]) for a, b in pairs]).T
    own = list(trackers.values())
    value, unseen, videos = np.array([(one.value, one.unseen, one.videos) for one in own]).T
    gap, videos = value[first] - value[second], np.minimum(videos[first], videos[second])
    error = _errors(own, first, second)
    up, down = np.maximum(unseen, 0), np.maximum(-unseen, 0)
    margin = _critical(ALPHA, videos) * error
    below = np.maximum(margin, np.maximum(down[first], up[second]))
    above = np.maximum(margin, np.maximum(up[first], down[second]))

    # Holm's steps, from the clearest difference to the first that is not clear enough, where they stop.
    order = np.argsort(-np.abs(gap) / np.maximum(margin, 1e-9))
    least = np.maximum(np.where(gap > 0, below, above), 1e-9)
    left = np.empty(len(gap))
    left[order] = np.arange(len(gap), 0, -1)
    failed = np.abs(gap) <= _critical(ALPHA / left, videos) * error
    left = np.maximum(left, left[failed].max(initial=0))
    detectable = np.maximum(_critical(ALPHA / left, videos) * error, least)
    for (a, b), *numbers in zip(
        pairs, *(column.tolist() for column in (gap, below, above, error, detectable))
    ):
        difference, less, more, standard_error, needed = numbers
        side: Verdict = "better" if (difference > 0) == measure.higher_is_better else "worse"
        verdict = side if abs(difference) > needed else "not distinguishable"
        bounds = (difference - less, difference + more)
        yield Difference(a, b, measure.key, difference, bounds, verdict, standard_error, needed)


def _errors(own: list[Estimate], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The standard errors of these pairs' differences."""
    left_out = np.array([one.left_out for one in own])
    return np.sqrt(_variances(left_out, first, second) * (left_out.shape[1] - 1))


def _variances(scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The variance along the rows of `scores[first] - scores[second]`, without an array of that size."""
    centred = np.nan_to_num(scores - np.nanmean(scores, axis=1, keepdims=True))
    covariance = centred @ centred.T / scores.shape[1]
    return np.maximum(
        covariance[first, first] + covariance[second, second] - 2 * covariance[first, second], 0
    )


def _critical(alpha: np.ndarray | float, videos: np.ndarray | int) -> np.ndarray:
    """How many standard errors are significant at the two-sided level `alpha`.

    This is Student's t quantile, by Wallace's approximation, since importing scipy would double the time
    of scoring.
    """
    freedom = videos - 1
    z = np.vectorize(NormalDist().inv_cdf)(1 - alpha / 2) * (8 * freedom + 3) / (8 * freedom + 1)
    return np.sqrt(freedom * np.expm1(z * z / freedom))


def _draw(counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each resample's total. Curves are large, and single precision is enough for them."""
    return counts @ rows if rows.ndim == 1 else counts.astype(np.float32) @ rows.astype(np.float32)


class _OnDemand(dict[str, np.ndarray]):
    """Sums that are worked out only if a measure reads them."""

    def __init__(self, derive: Callable[[str], np.ndarray]) -> None:
        self._derive = derive

    def __missing__(self, key: str) -> np.ndarray:
        return self.setdefault(key, self._derive(key))
