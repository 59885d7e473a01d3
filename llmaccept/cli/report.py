"""`llmaccept report`."""

import signal
from pathlib import Path

from llmaccept.errors import CannotRun
from llmaccept.report.folder import Folder
from llmaccept.report.merge import merge_into
from llmaccept.report.publish import blank_run, conclude, publish_failure, publish_start


def main(folders: tuple[Path, ...], out: Path, no_allure: bool) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Folder(out)
    is_input = out.resolve() in (each.resolve() for each in folders)  # then its results must stay
    with folder.locked():
        if not is_input:
            publish_start(folder, blank_run())
        try:
            run = merge_into(folder, list(folders))
        except CannotRun as error:
            if not is_input:
                publish_failure(folder, str(error))
            raise
        return conclude(run, folder, allure_page=not no_allure)


def note_usage_error(out: Path, message: str, words: list[str]) -> None:
    if sum(Path(word).resolve() == out.resolve() for word in words) <= ("--out" in words):  # it is no input
        with (folder := Folder(out)).locked():
            publish_failure(folder, message)
