"""The files that `check` and `replay` take: a saved exchange, a HAR file, or the output of curl."""

import re
from pathlib import Path
from typing import NamedTuple

from llmaccept.errors import CannotRun
from llmaccept.incidents.har import read_har
from llmaccept.incidents.transcript import read_transcript
from llmaccept.userfiles import read_json
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import SavedExchange

SUFFIXES = (".json", ".har")
_HAR_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:')


class Capture(NamedTuple):
    """One exchange of a file, or why it cannot be judged."""

    analysis: Analysis | None
    entry: int | None = None  # its place in a HAR file, from 1
    error: str = ""


def is_har(path: Path) -> bool:
    if path.suffix.lower() == ".har" or not path.is_file():
        return path.suffix.lower() == ".har"
    with path.open("rb") as file:
        return _HAR_START.match(file.read(64)) is not None


def read_captures(path: Path) -> list[Capture]:
    """Raises CannotRun if the file is none of the three."""
    try:
        return [Capture(analyze(read_json(path, SavedExchange).opened()))]
    except (CannotRun, ValueError) as error:
        if is_har(path):
            return [Capture(*entry) for entry in read_har(path)]
        if analysis := read_transcript(path):
            return [Capture(analysis)]
        if path.suffix.lower() == ".json":
            raise CannotRun(str(error)) from None
        raise CannotRun(f"{path}: it has no HTTP status line, and no reply of any API.") from None
