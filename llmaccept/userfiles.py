"""Reading the files that users write, with errors that name the file, the line and the cause."""

import re
from collections.abc import Callable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec
import yaml

from llmaccept.errors import CannotRun, suggestion
from llmaccept.quantities import Seconds, number
from llmaccept.yaml_nodes import compose, error_at, refuse_repeats

T = TypeVar("T")
MAX_FILE_BYTES = 256 << 20


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CannotRun(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise CannotRun(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CannotRun(f"{path}:{line}: this file is not UTF-8. Save it as UTF-8.") from None
    if "\0" in text:
        raise CannotRun(f"{path}: this file is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: Path, kind: type[T], prepare: Callable[[str], str] = str) -> T:
    try:
        return msgspec.json.decode(prepare(read_text(path)), type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise CannotRun(f"{path}: {error}") from None


def read_yaml(path: Path, kind: type[T]) -> T:
    """Read YAML as `kind`, forgiving letter case in names and quotes around numbers."""
    try:
        if (node := compose(read_text(path))) is None:
            raise CannotRun(f"{path} is empty.")
        return cast(T, _build(node, kind))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = str(error.problem)
        if re.match("found undefined alias|could not determine a constructor", problem):  # these quote the value
            problem = 'a value that starts with "*" or "!" needs quotes around it.'
        raise CannotRun(f"{path}:{line}: {problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise CannotRun(f"{path}: {error}") from None


def plain_name(text: str) -> str:
    """`API key env`, `api-key-env` and `api_key_env` are one name."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def _build(node: yaml.Node, kind: Any) -> Any:
    """Walk the YAML nodes, not loaded values, so that `model: 3.10` stays text and errors have a line."""
    origin, arguments = get_origin(kind), get_args(kind)
    try:
        if kind is Any:
            return msgspec.to_builtins(yaml.SafeLoader("").construct_document(node), str_keys=True)
        if origin is Annotated:
            return msgspec.convert(_build(node, arguments[0]), kind)
        if origin in (Union, UnionType):
            return _build(node, next(option for option in arguments if option is not NoneType))
        if origin is list:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            return [_build(item, arguments[0]) for item in items]
        if origin is dict and _is_struct(arguments[1]) and isinstance(node, yaml.SequenceNode):  # only the names
            return {_build(name, arguments[0]): arguments[1]() for name in node.value}
        if origin is dict:
            return {_build(key, arguments[0]): _build(value, arguments[1]) for key, value in _pairs(node)}
        if _is_struct(kind):
            return _struct(node, kind)
        return _scalar(node, kind)
    except ValueError as error:
        raise error_at(node, str(error)) from None


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _pairs(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise error_at(node, 'expected lines of "name: value" here.')
    refuse_repeats(node, plain_name)
    yaml.SafeLoader("").flatten_mapping(node)
    return list(node.value)


def _struct(node: yaml.Node, kind: type[msgspec.Struct]) -> msgspec.Struct:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in () if node.tag.endswith(":null") else _pairs(node):
        name = plain_name(str(key.value))
        if name not in fields:
            raise error_at(key, f'unknown field "{key.value}".{suggestion(name, fields)}')
        if not value.tag.endswith(":null"):
            values[name] = _build(value, fields[name].type)
    if missing := [name for name, field in fields.items() if field.required and name not in values]:
        raise error_at(node, f'"{missing[0]}" is missing.')
    return kind(**values)


def _scalar(node: yaml.Node, kind: Any) -> Any:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError("expected a single value here.")
    text: str = node.value
    if get_origin(kind) is Literal:
        choices = {plain_name(choice): choice for choice in get_args(kind)}
        if plain_name(text) not in choices:
            raise ValueError(f'"{text}" is not allowed here.{suggestion(text.lower(), choices.values())}')
        return choices[plain_name(text)]
    if kind is bool:
        if (truth := yaml.SafeLoader.bool_values.get(text.strip().lower())) is None:
            raise ValueError(f'"{text}" is neither true nor false.')
        return truth
    if kind is int:
        if not number(text).is_integer():
            raise ValueError(f'"{text}" is not a whole number.')
        return int(number(text))
    if kind is Seconds:
        return Seconds.parse(text)
    return number(text) if kind is float else text
