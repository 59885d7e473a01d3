"""`llmaccept known`."""

import re
import textwrap
from codecs import BOM_UTF8
from datetime import date
from pathlib import Path

import msgspec
import yaml

from llmaccept.errors import CannotRun
from llmaccept.quantities import counted
from llmaccept.report.folder import Folder, write_atomically
from llmaccept.targets.file import Known, Target
from llmaccept.userfiles import plain_name, read_bytes, read_json, read_text, read_yaml
from llmaccept.verdict.history import history_path, load_history
from llmaccept.verdict.known import entries_for
from llmaccept.verdict.results import Run
from llmaccept.yaml_nodes import compose


def main(target: Path, out: Path, reason: str | None) -> int:
    described, run = read_yaml(target, Target), read_json(Folder(out).results, Run)
    if not run.finished:
        raise CannotRun(f"The run in {out} has not finished.")
    if run.target != (described.name or target.stem):
        raise CannotRun(f"The results in {out} are for {run.target}. Run with --target {target} first.")
    listed = {entry.title for entry in described.known}
    nights = load_history(history_path(Folder(out).history, run)).before(run)
    needed = entries_for(run, nights, reason or f"Accepted on {date.today()}.")
    entries = [entry for entry in needed if entry.title not in listed]
    if entries:
        saved, text = read_bytes(target), _with_entries(read_text(target), entries, described.known)
        text = text.replace("\n", "\r\n") if b"\r\n" in saved else text
        write_atomically({target.resolve(): (BOM_UTF8 if saved.startswith(BOM_UTF8) else b"") + text.encode()})
    print(f"Added {counted(len(entries), 'known failure')} to {target}.")
    if run.suite and not described.features and any(entry.scenario for entry in entries):
        print(f'List {run.suite} under "features" there too, or other runs will not find the scenarios that it names.')
    return 0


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
