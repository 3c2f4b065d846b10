"""A comparison in sentences."""

from .. import __version__
from ..analysis.uncertainty import RESAMPLES
from ..errors import listing
from ..measures.failures import LOW_OVERLAP, PATIENCE
from ..protocols import PROTOCOLS
from .style import TRUTH_MARK, Report, number, protocol_name


def paper_sentence(report: Report) -> str:
    """Word what a paper must state for its numbers to be reproduced."""
    comparison = report.comparison
    counts = [len(runs) for entry in report.entries for runs in entry.tracker.runs.values()]
    fewest, most = min(counts), max(counts)
    unit = "anchor" if PROTOCOLS[comparison.protocol].anchored else "repetition"
    count = f"{fewest} to {most}" if fewest < most else str(most)
    runs = f"{count} {unit}s" if most > 1 else f"{count} {unit}"
    protocol = protocol_name(comparison.protocol, comparison.realtime)
    rate = f" at {comparison.rate}" if comparison.rate else ""
    text = (
        f"We evaluate on {comparison.dataset.name} ({comparison.dataset.extent}) under the "
        f"{protocol} protocol{rate}, with {runs} per sequence, "
        f"and score with vot-run {__version__} under the {comparison.convention} convention"
    )
    if comparison.eao_interval:
        text += ", averaging EAO over sequence lengths of {}–{} frames".format(*comparison.eao_interval)
    if any(entry.tracker.intervals for entry in report.entries):
        text += f". The 95% intervals come from {RESAMPLES} bootstrap resamples of the videos"
    else:
        text += f". There are {too_few(report)} for confidence intervals"
    if comparison.differences:
        text += "; differences are paired by video, with Holm's correction for the number of pairs"
        if report.variants:
            text += ", or for the number of variants where they are compared with the baseline"
    if marked := [entry.label for entry in report.entries if entry.tracker.uses_ground_truth]:
        text += f". Trackers marked {TRUTH_MARK} use the ground truth while tracking: {', '.join(marked)}"
    return text + "."


def too_few(report: Report) -> str:
    """Name what is lacking for intervals. Where videos have several targets, it is not sequences."""
    comparison = report.comparison
    return "too few sequences" if comparison.videos == len(comparison.dataset) else "too few videos"


def failure_rule(report: Report) -> str:
    """Say what counts as a failure. The text is empty where the protocol itself decides."""
    if report.protocol_marks_failures:
        return ""
    return f"A failure starts {PATIENCE} or more frames with an overlap of at most {LOW_OVERLAP}."


def failure_count(report: Report) -> str:
    """Say how the number of all runs' failures relates to the tables."""
    if "failures" not in report.measures:
        return "The tables hold no count of failures under this protocol."
    if any(runs[1:] for entry in report.drawn for runs in entry.tracker.runs.values()):
        return "This list counts every repetition, while the tables give the mean over the repetitions."
    return "The count is that of Failures in the table of all measures."


def verdict(report: Report) -> list[str]:
    """Say who leads, and then how certain that is."""
    best, *others = report.entries
    measure = report.ranking
    if best.score(measure) is None:
        return [f"{measure.label} is not defined on this data, so the trackers are not ranked."]
    score = number(best.score(measure), measure)
    level = [entry.label for entry in report.entries if entry.score(measure) == best.score(measure)]
    if not others:
        sentences = [f"{best.label} has {measure.label} {score}."]
    else:
        verb = "share" if level[1:] else "has"
        sentences = [f"{listing(level)} {verb} the highest {measure.label}, {score}."]
    if not best.tracker.intervals:
        return [*sentences, f"There are {too_few(report)} to say how certain that is."]
    found = {other.label: pair for other in others if (pair := report.difference(best, other, measure))}
    subject = best.label if level[1:] else "It"
    if beaten := [label for label, pair in found.items() if pair.verdict == "better"]:
        sentences.append(f"{subject} is better than {listing(beaten)}.")
    if close := [label for label, pair in found.items() if pair.verdict != "better"]:
        sentences.append(f"{subject} is not distinguishable on this data from {listing(close)}.")
        needed = [found[label].detectable for label in close]
        least, most = number(min(needed), measure), number(max(needed), measure)
        span = least if least == most else f"{least} to {most}, depending on the pair"
        sentences.append(f"A verdict would have needed a difference of {span}.")
    return sentences
