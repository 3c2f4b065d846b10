"""The official toolkit's folder protocol: a program reads a whole run from files, and writes its answers."""

import time
from typing import Any

import numpy as np

from ...errors import InputError
from ...regions import Kind, Trajectory, as_region, format_trajectory, read_numbers, read_trajectory
from ..contract import Frame, Instance, Traits
from ..processes import Process
from ..specs import Spec
from .launching import launch


class BatchTracker(Instance):
    """The program runs at each start. Its answers are then handed out frame by frame."""

    def __init__(self, spec: Spec, seed: int, process: Process) -> None:
        self._spec, self._seed, self.process = spec, seed, process
        self.traits = Traits(
            deterministic=spec.program.deterministic,
            start_region="any",
            reads_files=True,
            channels=("all",),
            multi_target=True,
            interface="folder",
            start_box="enclosing",
            batch=True,
            plain_files=True,
        )

    def seed(self, seed: int) -> None:
        self._seed = seed

    def call(self, places: Any, frame: Frame | None, arriving: dict[str, Any], fresh: bool) -> Any:
        if fresh:
            self._run(places, arriving)
        self._position += 1
        return {target: answers[self._position] for target, answers in self._answers.items()}, self._seconds

    def close(self) -> None:
        self.process.end()

    def _run(self, files: dict[str, list[Any]], starts: dict[str, tuple[int, Any]]) -> None:
        folder, length = self.process.working_folder(), len(next(iter(files.values())))
        for name, paths in files.items():
            if None in paths:
                raise InputError("takes image files, but this sequence is a video. Extract its frames")
            (folder / f"frames_{name}.txt").write_text("".join(f"{path}\n" for path in paths), "utf-8")
        for number, (position, region) in enumerate(starts.values()):
            line = format_trajectory(Trajectory.from_regions([as_region(region)]))
            (folder / f"query_obj{number}.txt").write_text(f"{position}\n{line}")
        began = time.perf_counter()
        launch(self._spec, self._seed, self.process, {}, folder)
        self.process.input.close()
        self.process.copy_to_log(self.process.output)
        if self.process.end(patience=60):
            raise self.process.failure()
        self._seconds, self._position, self._answers = (time.perf_counter() - began) / length, -1, {}
        for number, target in enumerate(starts):
            regions = read_trajectory(path := folder / f"output_obj{number}.txt")
            scores = path.with_stem(f"{path.stem}_confidence")
            confidences = read_numbers(scores, blank="nan") if scores.exists() else np.full(length, np.nan)
            if len(regions) != length or len(confidences) < length:
                raise InputError(f"wrote {len(regions)} lines to {path.name} for {length} frames")
            found = [regions[i] if kind > Kind.FAILURE else None for i, kind in enumerate(regions.kinds)]
            self._answers[target] = list(zip(found, confidences))
