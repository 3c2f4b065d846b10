"""Checking values from an experiment file or a call against their declared types."""

import operator
import os
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, TypeVar, get_args, get_origin

import msgspec

from .arguments import Declaration, declarations, refuse_unknown
from .errors import InputError

S = TypeVar("S", bound=msgspec.Struct)
_CONCRETE: dict[Any, Any] = {Iterable: list, list: list, Mapping: dict}


def checked_options(values: Mapping[Any, Any], options: type, noun: str) -> dict[str, Any]:
    """Convert the values to the types that a class of options.py declares, and check their ranges."""
    declared = declarations(options)
    return {
        name: _checked_value(name, value, declared[name])
        for name, value in _by_keyword(values, declared, noun).items()
    }


def checked_struct(values: Mapping[Any, Any], struct: type[S], noun: str) -> S:
    """Make the struct from the values. Messages call a key a `noun`."""
    try:
        return msgspec.convert(_by_keyword(values, struct.__struct_fields__, noun), struct, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`").replace("Object missing required field", "Give")
        raise InputError(f"{message}.") from None


def _by_keyword(values: Mapping[Any, Any], valid: Iterable[str], noun: str) -> dict[str, Any]:
    """Spell the keys with _, where they may have been written with -."""
    spelled = {}
    for key, value in values.items():
        if (keyword := str(key).replace("-", "_")) in spelled:
            raise InputError(f"The {noun} '{keyword}' is repeated.")
        spelled[keyword] = value
    refuse_unknown(noun, spelled, valid)
    return spelled


def _checked_value(name: str, value: Any, declared: Declaration) -> Any:
    if value is None:
        return None if type(None) in declared.types else declared.option.default
    if Any in declared.types or (isinstance(value, os.PathLike) and declared.takes(os.PathLike)):
        return value
    if declared.takes(Iterable) and isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        value = list(value)
    concrete = [
        _CONCRETE[get_origin(member)][get_args(member)] if get_origin(member) else member
        for member in declared.types
        if get_origin(member) is not os.PathLike
    ]
    try:
        value = msgspec.convert(value, reduce(operator.or_, concrete), strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: {str(error).replace('`$', f'`{name}')}.") from None
    if value is not None:
        declared.option.check_range(name, value)
    return value
