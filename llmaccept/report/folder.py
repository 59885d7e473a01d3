"""The output folder. Only files that llmaccept wrote are ever removed from it."""

import os
import shutil
from pathlib import Path

from llmaccept.errors import CannotRun

OWN = "llmaccept-"  # begins the name of every file that it puts among Allure's results


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.results = root / "results.json"
        self.failures = root / "last-failures.json"
        self.summary = root / "summary.html"
        self.allure_results = root / "allure-results"
        self.allure_page = root / "allure-report" / "index.html"
        self.history = root / "history"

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
            raise CannotRun(f"Cannot write to {self.root}: {error.strerror}.") from None


def write_atomically(path: Path, data: bytes | str) -> None:
    """A file that is there already keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    if path.exists():
        draft.touch()
        shutil.copymode(path, draft)
    draft.write_bytes(data.encode() if isinstance(data, str) else data)
    draft.replace(path)
