"""Comparisons as they may be passed on: without secrets, and without the paths of the author's machine."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import privacy
from ..analysis import Comparison

_NUMBERS_ONLY = ("sequences", "attributes", "intervals")
"""The keys of `scores.json` under which there is nothing to hide. They hold most of the file."""


class Redactor:
    """Cleans the texts of some comparisons. Secrets always go, and absolute paths unless `paths` stay."""

    def __init__(self, comparisons: Iterable[Comparison], paths: bool = False) -> None:
        comparisons = list(comparisons)
        trackers = [tracker for comparison in comparisons for tracker in comparison.trackers.values()]
        names = privacy.public_names({tracker.name for tracker in trackers}, paths)
        self._paths = paths
        self._names = {
            name: names[name] for name in sorted(names, key=len, reverse=True) if names[name] != name
        }
        self._secrets = {secret for tracker in trackers for secret in privacy.secrets_in(tracker.parameters)}
        texts = (value for one in trackers for value in (one.use, *one.parameters.values()))
        self._parts = privacy.parts_to_tell_apart(text for text in texts if isinstance(text, str))
        # A dataset's file keeps its place in the dataset. The other two may have any spaces in their names.
        self._folders = {one.dataset.path.absolute(): one.dataset.path.name for one in comparisons}
        self._folders |= dict.fromkeys([Path.cwd(), Path.home()], "~")

    def text(self, text: str) -> str:
        for name, public in self._names.items():
            text = text.replace(name, public)
        text = privacy.without_secrets(text, self._secrets)
        return text if self._paths else privacy.without_paths(privacy.with_short_folders(text, self._folders))

    def parameter(self, value: Any) -> Any:
        """Clean a parameter's value, or a mapping of them."""
        if isinstance(value, Mapping):
            return {
                self.parameter(key): privacy.HIDDEN
                if privacy.is_secret(str(key), own)
                else self.parameter(own)
                for key, own in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.parameter(member) for member in value]
        if isinstance(value, str):
            value = privacy.without_secrets(value, self._secrets)
            return value if self._paths else privacy.value_without_paths(value, self._parts)
        return value

    def content(self, value: Any, key: str = "") -> Any:
        """Clean what `to_dict` gives."""
        if key == "parameters":
            return self.parameter(value)
        if isinstance(value, dict) and key not in _NUMBERS_ONLY:
            own_key = key != "trackers"  # a tracker may have any name
            return {
                self._names.get(k, k): self.content(own, k if own_key else "") for k, own in value.items()
            }
        if isinstance(value, list):
            return [self.content(member) for member in value]
        if key in ("tracker", "other"):
            return self._names.get(value, value)
        return self.text(value) if isinstance(value, str) and key not in ("measure", "verdict") else value


def public(comparison: Comparison) -> Comparison:
    """The comparison with clean problems, notes and parameters. Its trackers keep their names, as keys."""
    redactor = Redactor([comparison])
    return replace(
        comparison,
        problems=list(map(redactor.text, comparison.problems)),
        notes=list(map(redactor.text, comparison.notes)),
        trackers={
            name: replace(one, use=redactor.parameter(one.use), parameters=redactor.parameter(one.parameters))
            for name, one in comparison.trackers.items()
        },
    )
