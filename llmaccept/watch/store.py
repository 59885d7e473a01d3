"""The files that `watch` saves, within a total size. None is ever removed or replaced, but for the summary."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from llmaccept.report.folder import write_atomically

SUMMARY = "watch-summary.md"
_OWN = "exchange-"
_FOR_REPEATS = 0.9  # of the room, so that a flood of one cause does not keep out the first of another


class Store:
    """The files of earlier watches in the folder count towards the size."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder = folder
        self.max_bytes = max_bytes
        self.saved = 0
        self.no_room = 0
        self.failed = 0
        self.error = ""
        self._size = sum(path.stat().st_size for path in folder.glob(f"{_OWN}*.json"))

    def save(self, data: bytes, is_new: bool) -> str:
        """Returns the file's name, or why there is none."""
        if self._size + len(data) > self.max_bytes * (1 if is_new else _FOR_REPEATS):
            self.no_room += 1
            return "not saved: the folder is full"
        path = self.folder / f"{_OWN}{time.strftime('%Y%m%d-%H%M%S')}-{self.saved:06}-{secrets.token_hex(2)}.json"
        try:
            path.write_bytes(data)
        except OSError as error:
            self.failed, self.error = self.failed + 1, error.strerror or ""
            with suppress(OSError):
                path.unlink()
            return f"not saved: {self.error}"
        self.saved, self._size = self.saved + 1, self._size + len(data)
        return path.name

    def write_summary(self, text: str) -> str:
        """Returns a line that says where it is."""
        try:
            write_atomically({self.folder / SUMMARY: text})
        except OSError as error:
            self.error = error.strerror or ""
            return f"Cannot write the summary: {self.error}."
        return f"Summary: {(self.folder / SUMMARY).resolve()}"
