"""YAML as people type and paste it, composed into nodes."""

import re
from collections.abc import Callable

import yaml

MAX_EXPANSION = 1_000_000  # values and characters that aliases may add
_CURLY = re.compile(r"[“„]([^“”„]*)[”“]|‘(.*)’", re.DOTALL)
_TEXT_TAG = "tag:yaml.org,2002:str"


def compose(text: str) -> yaml.Node | None:
    """Raises yaml.YAMLError. Each node is where it is in the text, which is not shifted."""
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    text = re.sub(r"(?m)^[ \xa0]+|[:,-]\xa0", lambda match: match[0].replace("\xa0", " "), text)
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError:
        if "\t" not in text:
            raise
        root = _compose_with_tabs(text)
    if root and _tidied_size(root, {}) > 2 * len(text) + MAX_EXPANSION:
        raise error_at(root, f"its aliases stand for more than the limit of {MAX_EXPANSION:,} characters.")
    return root


def error_at(node: yaml.Node, message: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=message, problem_mark=node.start_mark)


def refuse_repeats(node: yaml.MappingNode, normalise: Callable[[str], str] = str) -> None:
    seen = set()
    for key, _ in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise error_at(key, 'expected a name before the ":" here.')
        if (name := normalise(str(key.value))) in seen:
            raise error_at(key, f'"{key.value}" is given twice.')
        seen.add(name)


def _compose_with_tabs(text: str) -> yaml.Node | None:
    """A tab counts as a space, unless lines are indented with both, and so with no clear depth."""
    tabbed = re.search(r"(?m)^ *\t[ \t]*[^\s#]", text)
    if tabbed and re.search(r"(?m)^ [ \t]*[^\s#]", text):
        mark = yaml.Mark("", 0, text.count("\n", 0, tabbed.start()), 0, None, 0)
        message = "this line is indented with a tab, and others with spaces. Use spaces."
        raise yaml.MarkedYAMLError(problem=message, problem_mark=mark)
    root: yaml.Node | None = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    return root


def _tidied_size(node: yaml.Node, sizes: dict[int, int | None]) -> int:
    """The size of a node with its aliases spelled out. On the way, curly quotes are taken for straight ones."""
    if id(node) in sizes:
        if (size := sizes[id(node)]) is None:
            raise error_at(node, "this value holds an alias of itself.")
        return size
    sizes[id(node)] = None
    if isinstance(node, yaml.ScalarNode):
        _unquote(node)
        size = 1 + len(node.value)
    elif isinstance(node, yaml.MappingNode):
        size = 1 + sum(_tidied_size(part, sizes) for pair in node.value for part in pair)
        refuse_repeats(node)
    else:
        size = 1 + sum(_tidied_size(item, sizes) for item in node.value)
    sizes[id(node)] = size
    return size


def _unquote(node: yaml.ScalarNode) -> None:
    if node.style:
        return
    if quoted := _CURLY.fullmatch(node.value):
        node.value, node.tag = quoted[1] or quoted[2] or "", _TEXT_TAG
    elif re.fullmatch(r"[“„][^“”]*|[^“„]*”", node.value):
        raise error_at(node, "YAML does not know curly quotes, and splits the text between these. Use straight ones.")
