"""Starting the program of a TraX or batch tracker."""

import os
from pathlib import Path

from ..processes import Process
from ..specs import Spec


def launch(spec: Spec, seed: int, process: Process, variables: dict[str, str], folder: Path | None) -> None:
    """Start it in `folder`, or else in the spec's own. Words that name a path there stay true either way."""
    command = spec.program.filled(spec.params)
    if folder:
        paths = [spec.folder / word for word in command]
        named = [
            os.path.isfile(path) or ("/" in word and os.path.exists(path))
            for word, path in zip(command, paths)
        ]
        command = [str(path) if found else word for word, path, found in zip(command, paths, named)]
    process.spawn(command, folder or spec.folder, spec.program.variables() | variables, seed)
