"""The output folder. Only files that llmaccept wrote are ever removed from it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from llmaccept.errors import CannotRun

OWN = "llmaccept-"  # begins the name of every file that it puts among Allure's results


class Folder:
    """Where each output goes, and safe ways to write it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.results = root / "results.json"
        self.failures = root / "last-failures.json"
        self.summary = root / "summary.html"
        self.allure_results = root / "allure-results"
        self.allure_page = root / "allure-report" / "index.html"
        self.history = root / "history"
        self.write_error = ""  # the first, if any

    @contextmanager
    def locked(self, command: str = "run") -> Iterator[None]:
        """Keeps out a second command of this kind. The lock ends with this process, however that ends."""
        lock = FileLock(self.root / f".llmaccept-{command}.lock", timeout=0)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise CannotRun(f"Another llmaccept is writing to {self.root}. Wait, or give another folder.") from None
        except OSError as error:
            raise CannotRun(self._describe(error)) from None
        try:
            yield
        finally:
            lock.release()

    def write(self, path: Path, data: bytes) -> None:
        """A failure is noted and not raised, so that the work goes on to its verdict."""
        try:
            path.write_bytes(data)
        except OSError as error:
            self.write_error = self.write_error or self._describe(error)
            with suppress(OSError):
                path.unlink()

    def replace(self, files: dict[Path, bytes | str]) -> bool:
        """Returns whether it could. If not, the failure is noted."""
        try:
            write_atomically(files)
        except OSError as error:
            self.write_error = self.write_error or self._describe(error)
            return False
        return True

    def _describe(self, error: OSError) -> str:
        return f"Cannot write to {self.root}: {error.strerror}."

    def probe_file(self, name: str) -> Path:
        return self.allure_results / f"{OWN}{name}-attachment.json"

    def own_allure_files(self) -> list[Path]:
        return list(self.allure_results.glob(f"{OWN}*"))

    def clear(self) -> None:
        """Remove the last run's outputs, so that they are never taken for this one's."""
        try:
            for path, opening in ((self.results, '{"format":'), (self.root / "summary.md", ("## ✅", "## ❌"))):
                if path.is_file() and not path.read_bytes()[:20].decode(errors="replace").startswith(opening):
                    raise CannotRun(f"{path} is not from llmaccept, and would be replaced. Give another folder.")
            self.allure_results.mkdir(parents=True, exist_ok=True)
            summaries = [self.root / name for name in ("summary.json", "summary.md", "junit.xml")]
            for path in (self.results, self.summary, self.allure_page, *summaries, *self.own_allure_files()):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise CannotRun(self._describe(error)) from None


def write_atomically(files: dict[Path, bytes | str]) -> None:
    """None is replaced until all are on disk. A file that is there already keeps its permissions."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in files}
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, f"{path.name} is a folder", str(path))
            if path.exists():
                drafts[path].touch()
                shutil.copymode(path, drafts[path])
            drafts[path].write_bytes(data.encode() if isinstance(data, str) else data)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
