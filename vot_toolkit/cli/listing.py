"""The command that shows what can be named in the others."""

from collections.abc import Iterator
from typing import Any

from .parser import Command


def _list() -> int:
    from ..analysis import CONVENTIONS
    from ..datasets import PRESETS
    from ..plugins.loading import TRACKERS

    sections = {
        "Trackers": _plugins(TRACKERS),
        "Detectors, for sort,detector=NAME": _plugins("vot_run.detectors"),
        "Presets": ((name, _summary(preset)) for name, preset in PRESETS.items()),
        "Conventions": (
            (name, f"{one.reproduces} ({', '.join(one.protocols)})") for name, one in CONVENTIONS.items()
        ),
    }
    blocks = (
        "\n".join([title, *(f"  {name:16} {text}" for name, text in rows)])
        for title, rows in sections.items()
    )
    print(*blocks, sep="\n\n")
    return 0


def _plugins(group: str) -> Iterator[tuple[str, str]]:
    """Yield two rows for each plug-in: its summary, and its parameters with their defaults."""
    import inspect

    from ..plugins import Spec
    from ..plugins.loading import load_class, registered

    for name in registered(group):
        try:
            factory = load_class(Spec(name), group)
        except Exception as error:  # one package's fault must not hide the others
            yield name, f"cannot be imported: {error!r}"
            continue
        yield name, (inspect.getdoc(factory) or "").partition("\n")[0]
        if parameters := inspect.signature(factory).parameters.values():
            yield "", ", ".join(str(one.replace(annotation=one.empty)) for one in parameters)


def _summary(preset: Any) -> str:
    parts = [f"{preset.title}: {preset.protocol}", f"convention {preset.convention}"]
    parts += ["EAO over {}–{}".format(*preset.eao_interval)] if preset.eao_interval else []
    parts += [f"{preset.repetitions} repetitions"] if preset.repetitions > 1 else []
    return ", ".join(parts)


COMMANDS = {"list": Command("show the trackers, detectors, presets and conventions", _list)}
