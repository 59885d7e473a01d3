"""Adding known failures to a target file."""

import re
import textwrap
from codecs import BOM_UTF8
from pathlib import Path

import msgspec
import yaml

from llmaccept.errors import CannotRun
from llmaccept.report.folder import write_atomically
from llmaccept.targets.file import Known
from llmaccept.userfiles import plain_name, read_bytes, read_text
from llmaccept.yaml_nodes import compose


def add_known(target: Path, entries: list[Known], listed: list[Known]) -> None:
    """The file keeps its line endings and any byte order mark."""
    saved, text = read_bytes(target), _with_entries(read_text(target), entries, listed)
    text = text.replace("\n", "\r\n") if b"\r\n" in saved else text
    write_atomically({target.resolve(): (BOM_UTF8 if saved.startswith(BOM_UTF8) else b"") + text.encode()})


def _with_entries(text: str, entries: list[Known], listed: list[Known]) -> str:
    """The entries are put into the text, so that its comments and layout stay."""

    def dumped(these: list[Known], indent: int) -> str:
        block = yaml.safe_dump(msgspec.to_builtins(these), sort_keys=False, allow_unicode=True, width=110)
        return textwrap.indent(block, " " * indent)

    root = compose(text)
    if not isinstance(root, yaml.MappingNode) or root.flow_style:
        raise CannotRun(f'The target is written in braces, so add these under "known" by hand:\n{dumped(entries, 2)}')
    if re.search(r"(?m)^\t", text):  # the entries are indented with spaces, and the two must not mix
        return _with_entries(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), entries, listed)
    key, value = next(((k, v) for k, v in root.value if plain_name(k.value) == "known"), (None, None))
    indent = root.start_mark.column
    if key is None or value is None:
        return f"{text.rstrip()}\n{' ' * indent}known:\n{dumped(entries, indent + 2)}"
    if isinstance(value, yaml.SequenceNode) and not value.flow_style:
        start = text.rfind("\n", 0, value.value[0].start_mark.index) + 1
        column = len(text[start:]) - len(text[start:].lstrip(" "))
        return text[:start] + dumped(entries, column) + text[start:]
    rest = text[value.end_mark.index :].removeprefix("\n")
    return f"{text[: key.end_mark.index]}:\n{dumped([*entries, *listed], indent + 2)}{rest}"
