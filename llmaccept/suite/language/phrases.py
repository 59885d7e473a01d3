"""Step phrases that match as people type them, and call a function with typed values.

In a pattern, {name} is a parameter, [words] are optional, and (this|that) is a choice. Letter case, the kind and number
of spaces, and a final full stop or colon do not matter. Text that ends a step may be a doc string instead.
"""

import inspect
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

from llmaccept.suite.language import behave_types
from llmaccept.suite.language.arguments import Table, kind_of

_SYNTAX = {"[": "(?:", "]": ")?", "(": "(?:", ")": ")", "|": "|", " ": r"\s+", "'": "['’]"}
VOCABULARY: dict[str, "Phrase"] = {}


class Phrase:
    """One step's pattern, and the function that it calls."""

    def __init__(self, pattern: str, function: Callable[..., None], alone: bool, columns: tuple[str, ...]) -> None:
        self.pattern = pattern
        self.function = function
        self.alone = alone
        self.columns = columns
        self.sends: Callable[[dict[str, Any]], float] = lambda _values: 0  # requests, roughly, for a dry run
        self.at_once: Callable[[dict[str, Any]], float] = lambda _values: 1  # the most of them in flight
        self.is_setting = False
        self.example = inspect.getdoc(function) or ""
        self.file = Path(function.__code__.co_filename).resolve()
        hints = get_type_hints(function, include_extras=True)
        self.kinds = {name: kind_of(hints.get(name, str)) for name in re.findall(r"\{(\w+)\}", pattern)}
        self.parameters = inspect.signature(function).parameters
        self.table = next((name for name in self.parameters if hints.get(name) in (Table, Table | None)), None)
        last = re.search(r" \{(\w+)\}$", pattern)
        self.doc_string = last[1] if last and self.kinds[last[1]].parse_doc_string else None
        written = f"{pattern[: last.start()]}[{last[0]}]" if last and self.doc_string else pattern
        self.regex = re.compile(re.sub(r"\{(\w+)\}|.", self._as_regex, written) + r"\s*[.:]?", re.IGNORECASE)

    def _as_regex(self, match: re.Match[str]) -> str:
        if name := match[1]:
            return f"(?P<{name}>{self.kinds[name].pattern})"
        return _SYNTAX.get(match[0]) or re.escape(match[0])

    def values(
        self, text: str, doc_string: str | None, table: behave_types.StepTable | None, folder: Path
    ) -> dict[str, Any]:
        """The function's arguments. Raises ValueError, saying what is wrong with the step."""
        match = self.regex.fullmatch(text)
        written = match.groupdict() if match else {}
        values = {name: self.kinds[name].parse(value) for name, value in written.items() if value is not None}
        if self.doc_string and self.doc_string not in values:
            if doc_string is None:
                raise ValueError("this step needs a value at its end, or a doc string below it")
            values[self.doc_string] = (self.kinds[self.doc_string].parse_doc_string or str)(str(doc_string))
        elif doc_string is not None:
            raise ValueError("this step takes no doc string")
        if table is not None:
            if not self.table:
                raise ValueError("this step takes no table")
            values[self.table] = self._rows(table)
        elif self.table and self.parameters[self.table].default is inspect.Parameter.empty:
            raise ValueError("this step needs a table below it")
        for name, value in values.items():
            if isinstance(value, Path):
                values[name] = folder / value
                if not values[name].is_file():
                    raise ValueError(f"there is no file {values[name]}")
        return values

    def _rows(self, table: behave_types.StepTable) -> Table:
        headings = [heading.strip().lower() for heading in table.headings]
        if self.columns and set(headings) != set(self.columns):
            raise ValueError(f"the first row of the table must be | {' | '.join(self.columns)} |")
        rows = [dict(zip(headings, row.cells, strict=True)) for row in table.rows if any(row.cells)]
        if not rows:
            raise ValueError("the table has no rows below its headings")
        return rows


@cache
def find_phrase(text: str) -> Phrase | None:
    return next((phrase for phrase in VOCABULARY.values() if phrase.regex.fullmatch(text)), None)
