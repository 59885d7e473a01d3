"""From a run to all of its outputs."""

import secrets
import time
from pathlib import Path

import msgspec

from llmaccept.errors import CannotRun
from llmaccept.report.allure import write_run_files
from llmaccept.report.allure_page import build_page
from llmaccept.report.folder import Folder
from llmaccept.report.summary import summaries
from llmaccept.report.terminal import say, show_pages, show_verdict
from llmaccept.verdict.history import History, history_path, load_history, with_night
from llmaccept.verdict.results import Run
from llmaccept.verdict.verdict import Verdict, run_verdict

NOT_STARTED = "it did not start"


def blank_run() -> Run:
    return Run(id=secrets.token_hex(8), started=time.time(), target="the server")


def publish_start(folder: Folder, run: Run) -> None:
    """Until the run finishes, and if it never does, its folder says that it is not accepted."""
    folder.clear()
    publish(msgspec.structs.replace(run, finished=False), folder)


def publish_failure(folder: Folder, error: str) -> None:
    """For a command that could not start, so that the last run's verdict is not taken for its own."""
    folder.clear()
    publish(msgspec.structs.replace(blank_run(), error=error, selection=NOT_STARTED), folder)


def conclude(run: Run, folder: Folder, allure_page: bool) -> int:
    """Returns the exit status. The verdict comes before Allure's page, which takes seconds and may hang."""
    verdict = publish(run, folder)
    show_verdict(verdict, folder)
    if allure_page and not run.write_error and (note := build_page(folder, verdict)):
        say(note, "yellow")
    if folder.write_error and not run.write_error:
        say(folder.write_error, "red", stderr=True)
    show_pages(folder)
    return 2 if folder.write_error else verdict.exit_status


def publish(run: Run, folder: Folder) -> Verdict:
    run.results.sort(key=lambda result: result.position)
    path, history = history_path(folder.history, run), None
    try:
        history = load_history(path)
    except CannotRun as error:
        run.error = run.error or str(error)
    nights = (history or History()).before(run)

    def outputs() -> tuple[Verdict, dict[Path, bytes | str]]:
        run.write_error = run.write_error or folder.write_error
        verdict = run_verdict(run, nights)
        write_run_files(folder, verdict)
        files = summaries(folder, verdict) | {folder.results: msgspec.json.encode(run)}
        if run.results:
            failures = (*verdict.blockers.results, *verdict.blockers.breaking)
            files[folder.failures] = msgspec.json.encode([each.key for each in failures])
        if history and run.meant_full and run.target:
            files[path] = msgspec.json.encode(with_night(history, run, verdict.accepted))
        return verdict, files

    verdict, files = outputs()
    if folder.write_error or not folder.replace(files):
        verdict, files = outputs()  # they now tell of that failure, and each is worth having by itself
        for each, data in files.items():
            folder.replace({each: data})
    return verdict
