"""Taking secrets and absolute paths out of what users pass on to others."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

HIDDEN = "…"
_SECRET_KEY = re.compile(
    r"passw(or)?d|passphrase|secret|credential|authorization|(api|access|private|license)[-_]?key"
    r"|^(auth|pwd|sig|token)$|(api|access|auth|bearer|hf|hub|refresh|session)[-_]?token$",
    re.I,
)
_DOUBTFUL_KEY, _SHORTEST_DOUBTFUL = re.compile(r"(token|key|signature)$", re.I), 16
"""A transformer has parameters such as `cls_token=mean`, so under these keys only a long word is secret."""
_PLAIN_VALUE = re.compile(r"true|false|none|null|-?\d{0,3}(\.\d+)?(e-\d+)?", re.I)
"""`sig=0.125` is a Gaussian's width."""
_ASSIGNMENT = re.compile(
    r"""(?<![\w-])(?P<key>[\w-]+)(?:['"]?(?: ?= ?|: )|(?P<blank> ))(?:Bearer |Basic )?"""
    r"""(?=(?P<value>'[^']*'|"[^"]*"|[^\s,]*[^\s,.:;)}\]'"]))"""
)
_SECRET_FORMS = re.compile(
    r"\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-)(?=[\w-]*[A-Za-z0-9]{16})[\w-]+"
    r"|\bAKIA[A-Z0-9]{16}\b|(?<=://)[^\s/@]+(?=@)|(?<=Bearer )[\w.~+/=-]{8,}"
)
"""The tokens of common services, and the user and password in an address."""

_SEPARATOR = r"(?:[/\\]+|%2F|%5C)"  # a result folder's name has the slashes of a variant's name escaped
_ROOT = rf"(?:file://+|[A-Za-z](?::|%3A){_SEPARATOR}|~?(?:/(?!/)|%2F)|\\\\+)(?=[\w.@~$(-])"
_BEFORE_PATH = r"""(?:(?<![^\s'"`‘“«=(\[{,:;>|@*])|(?<=<)(?!/\w+>)|(?<=:///)|(?<=\s-[A-Z]))"""
_FOLDER = r"""(?:[^\s/\\'",:=]+|[\w()&+-]+(?: [\w()&+-]+){1,2})"""
_PATH = re.compile(
    rf"""(?<=['"]){_ROOT}[^'"\n]*(?=['"])"""
    rf"""|{_BEFORE_PATH}{_ROOT}(?:{_FOLDER}{_SEPARATOR})*[^\s/\\'",:;=)\]}}]*"""
)
"""A path in quotes, or else one whose folders' names have at most three words."""
_MOST_PARTS = 8


def is_secret(key: str, value: object) -> bool:
    """Whether a parameter holds a password, a token or the like."""
    key, text = key.lstrip("-"), str(value)
    if _SECRET_KEY.search(key):
        return not _PLAIN_VALUE.fullmatch(text)
    return bool(_DOUBTFUL_KEY.search(key) and re.search(rf"[A-Za-z0-9]{{{_SHORTEST_DOUBTFUL}}}", text))


def secrets_in(parameters: Any) -> Iterator[str]:
    """Yield the secret values in parameters, however deeply they are nested."""
    if isinstance(parameters, Mapping):
        for key, value in parameters.items():
            yield from _leaves(value) if is_secret(str(key), value) else secrets_in(value)
    elif isinstance(parameters, list | tuple):
        for value in parameters:
            yield from secrets_in(value)
    elif isinstance(parameters, str):  # such as an address with a password, or a command
        yield from _SECRET_FORMS.findall(parameters)
        yield from (match["value"].strip("'\"") for match in _secret_assignments(parameters))


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Hide the known secrets, and whatever looks like one or is assigned to a secret's name."""
    for secret in sorted(known, key=len, reverse=True):
        text = text.replace(secret, HIDDEN) if len(secret) > 3 else text
    kept, end = [], 0
    for match in _secret_assignments(text):
        if match.start() >= end:
            kept += [text[end : match.start("value")], HIDDEN]
            end = match.end("value")
    return _SECRET_FORMS.sub(HIDDEN, "".join([*kept, text[end:]]))


def without_paths(text: str, parts: int = 1) -> str:
    """Cut each absolute path in a text down to its last `parts`."""
    return _PATH.sub(lambda match: _ending(match[0], parts), text)


def with_short_folders(text: str, folders: Mapping[Path, str]) -> str:
    """Put a short name in place of each of these folders, where a path begins with it."""
    for folder, name in folders.items():
        pieces = re.split(rf"{_BEFORE_PATH}{re.escape(str(folder))}(?![^\s/\\'\",:;)])", text)
        text = name.join(pieces) if folder.name else text
    return text


def value_without_paths(value: str, parts: int = 1) -> str:
    """As `without_paths`, for a parameter. One that begins as a path is one, whatever spaces it has."""
    return _ending(value, parts) if re.match(_ROOT, value) else without_paths(value, parts)


def parts_to_tell_apart(texts: Iterable[str]) -> int:
    """The fewest parts of their paths that keep these texts distinct: 2 for a/best.pth and b/best.pth."""
    texts = set(texts)
    counts = [len({value_without_paths(text, parts) for text in texts}) for parts in range(1, _MOST_PARTS)]
    return counts.index(max(counts)) + 1


def public_names(names: Iterable[str], paths: bool = False) -> dict[str, str]:
    """Each tracker's name without secrets and, unless `paths` stay, absolute paths. They stay distinct."""
    cleaned = {name: without_secrets(name) for name in sorted(names)}
    if not paths:
        parts = parts_to_tell_apart(cleaned.values())
        cleaned = {name: without_paths(text, parts) for name, text in cleaned.items()}
    uses, seen = Counter(cleaned.values()), Counter[str]()
    for name, text in cleaned.items():
        if uses[text] > 1 and text != name:
            seen[text] += 1
            cleaned[name] = f"{text} ({seen[text]})"
    return cleaned


def _secret_assignments(text: str) -> Iterator[re.Match[str]]:
    for match in _ASSIGNMENT.finditer(text):
        assigned = not match["blank"] or match["key"].startswith("--")
        if assigned and is_secret(match["key"], match["value"].strip("'\"")):
            yield match


def _ending(path: str, parts: int) -> str:
    return "/".join([part for part in re.split(_SEPARATOR, re.sub(f"^{_ROOT}", "", path)) if part][-parts:])


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(member)
    else:
        yield str(value)
