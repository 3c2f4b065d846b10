"""A page that plays any tracker on any frame, and the local server behind it."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..arguments import PathLike, with_defaults
from ..datasets import Dataset
from ..errors import InputError
from ..options import ViewOptions
from .catalogue import Catalogue, Inputs

if TYPE_CHECKING:
    from typing_extensions import Unpack


def view(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[ViewOptions],
) -> None:
    """Print the viewer's address, open it in a browser, and serve it until the program is interrupted."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError(
            "The viewer needs Starlette and uvicorn. In the vot-run folder: pip install '.[view]'"
        )
    from .launching import serve

    options = with_defaults(ViewOptions, options)
    inputs = Inputs.open(dataset, results, trackers, options)
    serve(Catalogue(inputs, options["workers"] or 1), options["port"] or 0, options["browser"])
