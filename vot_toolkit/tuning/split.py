"""Setting sequences aside, so that the winner is judged on data that did not choose it."""

import random
from collections import defaultdict

from ..datasets import Dataset
from ..errors import InputError, listing


def split(dataset: Dataset, held_out: list[str], seed: int) -> tuple[Dataset, Dataset]:
    """The sequences to tune on, and the `held_out` ones: by default a seeded half.

    The targets of one video stay on one side, since they share their frames.
    """
    videos = defaultdict(list)
    for sequence in sorted(dataset, key=lambda sequence: sequence.name):
        videos[sequence.video].append(sequence.name)
    groups = list(videos.values())
    if not held_out:
        random.Random(seed).shuffle(groups)
        held_out = [name for group in groups[len(groups) // 2 :] for name in group]
    test = dataset.select(held_out)
    held_out = [sequence.name for sequence in test]
    if torn := [name for group in groups if 0 < len({*group} & {*held_out}) < len(group) for name in group]:
        raise InputError(f"{listing(torn)} share their frames. Hold out all of a video's targets, or none.")
    if len(test) == len(dataset):
        raise InputError("Tuning needs at least two videos: one to tune on, and one to hold out.")
    return dataset.select(sequence.name for sequence in dataset if sequence.name not in held_out), test
