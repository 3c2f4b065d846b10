"""YAML as people mean it: `1e-3` is a number, `007` and `2024-05-01` are names, and no key comes twice."""

import re
from typing import Any

import yaml  # ruamel.yaml has YAML 1.2's floats, but would need the same rules for 007, dates and aliases

from .errors import InputError

MAX_VALUES = 100_000
_TAG = "tag:yaml.org,2002:"
_NUMBERS = {
    "int": r"[-+]?(0|[1-9]\d*)$",
    "float": r"[-+]?(\d+\.\d*|\.\d+|(\d+\.?\d*|\.\d+)[eE][-+]?\d+|\.inf)$|\.nan$",
}


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        """Count the values with aliases expanded, since those let a few lines stand for endless data."""
        todo, count = [node], 1
        while todo:
            if not isinstance(one := todo.pop(), yaml.ScalarNode):
                inner = one.value if isinstance(one, yaml.SequenceNode) else [n for p in one.value for n in p]
                todo += inner
                if (count := count + len(inner)) > MAX_VALUES:
                    raise yaml.YAMLError(f"it holds more than {MAX_VALUES} values, which is the limit")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
            if key.tag.removeprefix(_TAG) in ("bool", "float", "null"):  # the labels `off` and `1.10`
                key.tag = f"{_TAG}str"
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {
    first: [(tag, form) for tag, form in resolvers if tag.removeprefix(_TAG) in ("bool", "null", "merge")]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
for _kind, _form in _NUMBERS.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(_form, re.A), "-+.0123456789")


def parse_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    # PyYAML lets the built-in errors through for a value that does not fit its tag, such as `!!bool 3`.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        problem = str(error).replace('in "<unicode string>", ', "")
        raise InputError(f"{source} is not valid YAML: {problem}") from None
