"""From a run to all of its outputs."""

from typing import NamedTuple

import msgspec

from llmaccept.errors import CannotRun
from llmaccept.report.allure import build_page, write_run_files
from llmaccept.report.folder import Folder, write_atomically
from llmaccept.report.summary import as_page, write_summaries
from llmaccept.verdict.history import History, history_path, load_history, with_night
from llmaccept.verdict.results import Run
from llmaccept.verdict.verdict import Verdict, judge


class Published(NamedTuple):
    verdict: Verdict
    folder: Folder
    note: str | None  # why there is no Allure page, though one was wanted


def publish(run: Run, folder: Folder, allure_page: bool) -> Published:
    run.results.sort(key=lambda result: result.position)
    write_atomically(folder.results, msgspec.json.encode(run))
    if run.results:
        failures = [result.key for result in run.results if result.blocks(run.strict)]
        write_atomically(folder.failures, msgspec.json.encode(failures))
    path, history = history_path(folder.history, run), None
    try:
        history = load_history(path)
    except CannotRun as error:
        run.error = run.error or str(error)
    verdict = judge(run, (history or History()).before(run))
    if history and run.meant_whole and run.target:
        write_atomically(path, msgspec.json.encode(with_night(history, run, verdict.accepted)))
    write_run_files(folder, verdict)
    # Before Allure, which takes seconds and may be interrupted.
    write_summaries(folder, verdict)
    folder.allure_page.unlink(missing_ok=True)
    note = build_page(folder, verdict) if allure_page else None
    if allure_page and not note:
        write_atomically(folder.summary, as_page(verdict, has_allure=True))
    return Published(verdict, folder, note)
