"""Intervals and verdicts, from resampling the videos."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from .measure import Measure, Sums, compute_all, from_0_to_1

MIN_VIDEOS = 5
RESAMPLES = 2000
ALPHA = 0.05
UNSEEN_EVENTS = float(-np.log(ALPHA / 2))
"""An event that is expected 3.7 times still fails to happen in one trial of 40."""
_BLOCKS = 8
"""The resamples are scored in so many blocks, whose curves then fit the processor's cache."""
_WIDEST = 1.3
"""The most by which an interval exceeds Student's. Resamples that hardly vary would make it endless."""

Verdict = Literal["better", "worse", "not distinguishable"]


@dataclass(frozen=True)
class Estimate:
    """One tracker's score on one measure, and how it moves with the choice of videos."""

    value: float
    videos: int
    """The number of videos on which the measure is defined."""
    left_out: np.ndarray
    """(V,) the score without each video in turn."""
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
    measures: list[Measure], by_video: Sums, with_events: Callable[[Sums, float], Sums]
) -> dict[str, Estimate]:
    """From (V, ...) sums, an estimate of each measure that is defined on enough videos."""
    total = {key: rows.sum(axis=0) for key, rows in by_video.items()}
    videos = {key: np.count_nonzero(own == own) for key, own in compute_all(measures, by_video).items()}
    measures = [measure for measure in measures if videos.get(measure.key, 0) >= MIN_VIDEOS]
    values, with_more = (compute_all(measures, sums) for sums in (total, with_events(total, UNSEEN_EVENTS)))
    left_out = compute_all(measures, _OnDemand(lambda key: total[key] - by_video[key]))
    return {
        key: Estimate(float(value), int(videos[key]), left_out[key], float(with_more[key] - value))
        for key, value in values.items()
    }


def intervals(
    measures: list[Measure], found: Mapping[str, Estimate], by_video: Sums, counts: np.ndarray
) -> dict[str, tuple[float, float]]:
    """The 95% interval of each estimate, by the symmetric bootstrap-t method."""
    measures = [measure for measure in measures if measure.key in found]
    # Curves are large, and single precision is enough for them.
    rows = _OnDemand(lambda key: by_video[key].astype(np.float32 if by_video[key].ndim > 1 else float))
    blocks = [compute_all(measures, _totals(block, rows)) for block in np.split(counts, _BLOCKS)]
    return {
        m.key: _interval(m, found[m.key], np.concatenate([block[m.key] for block in blocks]), counts)
        for m in measures
    }


def _interval(
    measure: Measure, estimate: Estimate, resampled: np.ndarray, counts: np.ndarray
) -> tuple[float, float]:
    """The jackknife's standard error, times the number of them within which 95% of the resamples lie.

    Each resample is measured by its own standard error, which is what widens the interval of a skewed score.
    """
    value, size = estimate.value, len(estimate.left_out)
    influence = estimate.left_out - estimate.left_out.mean()
    error = float(np.sqrt((size - 1) * np.mean(influence**2)))
    variances = np.maximum(counts @ influence**2 / size - (counts @ influence / size) ** 2, 1e-300)
    distances = np.sort(np.abs(resampled - value) / np.sqrt((size - 1) * variances))
    usual = _critical(ALPHA, estimate.videos - 1)
    critical = np.clip(
        distances[int((1 - ALPHA) * np.count_nonzero(distances == distances))], usual, _WIDEST * usual
    )
    ends = [*measure.scale(value, float(critical) * error), value + estimate.unseen]
    if measure.scale is from_0_to_1 and (value == 0 or value > 1 - 1e-12):
        # Every video is at one end of the scale, yet this share of such videos might be at the other.
        ends.append(abs(round(value) + float(np.expm1(-UNSEEN_EVENTS / estimate.videos))))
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
    value, unseen, videos = np.array([(one.value, one.unseen, one.videos) for one in trackers.values()]).T
    gap = value[first] - value[second]
    error, freedom = _errors(np.array([one.left_out for one in trackers.values()]), first, second)
    freedom = np.clip(freedom, 2, np.minimum(videos[first], videos[second]) / 2)
    margin, up, down = _critical(ALPHA, freedom) * error, np.maximum(unseen, 0), np.maximum(-unseen, 0)
    below = np.maximum(margin, np.maximum(down[first], up[second]))
    above = np.maximum(margin, np.maximum(up[first], down[second]))
    detectable = np.max(
        [_holm(np.abs(gap), error, freedom), np.where(gap > 0, below, above), np.full(len(gap), 1e-9)], axis=0
    )
    columns = np.array([gap, gap - below, gap + above, error, detectable]).T.tolist()
    for (a, b), (difference, low, high, standard_error, needed) in zip(pairs, columns):
        side: Verdict = "better" if (difference > 0) == measure.higher_is_better else "worse"
        verdict = side if abs(difference) > needed else "not distinguishable"
        yield Difference(a, b, measure.key, difference, (low, high), verdict, standard_error, needed)


def _errors(left_out: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The jackknife's standard error of each pair's difference, and its degrees of freedom.

    These are few if a few videos make up most of the variance. With V − 1, uneven lengths would have equal
    trackers called different up to 8% of the time.
    """
    influence, size = left_out - left_out.mean(axis=1, keepdims=True), left_out.shape[1]
    parts = []
    for pairs in np.array_split(np.arange(len(first)), 1 + len(first) * size // 100_000):
        squares = np.square(influence[first[pairs]] - influence[second[pairs]])
        total = squares.sum(axis=1)
        effective_videos = total**2 / np.maximum(np.square(squares).sum(axis=1), 1e-300)
        parts.append([np.sqrt(total * (size - 1) / size), 3 * effective_videos - 3])
    return np.hstack(parts)


def _holm(gap: np.ndarray, error: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The gap that each pair must exceed. The steps begin at the clearest, and stop at one that fails."""
    clarity = np.sqrt(freedom * np.log1p((gap / np.maximum(error, 1e-12)) ** 2 / freedom)) / _wallace(freedom)
    left = np.empty(len(gap))
    left[np.argsort(clarity)] = np.arange(1, len(gap) + 1)
    failed = gap <= _critical(ALPHA / left, freedom) * error
    return _critical(ALPHA / np.maximum(left, left[failed].max(initial=0)), freedom) * error


def _critical(alpha: np.ndarray | float, freedom: np.ndarray | int) -> np.ndarray:
    """How many standard errors are significant at the two-sided level `alpha`.

    This is Student's t quantile, by Wallace's approximation, since importing scipy would double the time
    of scoring.
    """
    z = np.vectorize(NormalDist().inv_cdf, [float])(1 - alpha / 2) * _wallace(freedom)
    return np.sqrt(freedom * np.expm1(z * z / freedom))


def _wallace(freedom: np.ndarray | int) -> np.ndarray | float:
    return (8 * freedom + 3) / (8 * freedom + 1)


def _totals(counts: np.ndarray, by_video: Sums) -> Sums:
    return _OnDemand(lambda key: counts.astype(by_video[key].dtype, copy=False) @ by_video[key])


class _OnDemand(dict[str, np.ndarray]):
    """Sums that are worked out only if a measure reads them."""

    def __init__(self, derive: Callable[[str], np.ndarray]) -> None:
        self._derive = derive

    def __missing__(self, key: str) -> np.ndarray:
        return self.setdefault(key, self._derive(key))
