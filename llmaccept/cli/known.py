"""`llmaccept known`."""

from datetime import date
from pathlib import Path

from llmaccept.errors import CannotRun
from llmaccept.quantities import counted
from llmaccept.report.folder import Folder
from llmaccept.report.known_file import add_known
from llmaccept.targets.file import Target
from llmaccept.userfiles import read_json, read_yaml
from llmaccept.verdict.clients import client_verdicts
from llmaccept.verdict.history import history_path, load_history
from llmaccept.verdict.known import entries_for
from llmaccept.verdict.policy import blocking_clients
from llmaccept.verdict.results import Run


def main(target: Path, out: Path, reason: str | None) -> int:
    described, run = read_yaml(target, Target), read_json(Folder(out).results, Run)
    if not run.finished:
        raise CannotRun(f"The run in {out} has not finished.")
    if run.target != (described.name or target.stem):
        raise CannotRun(f"The results in {out} are for {run.target}. Run with --target {target} first.")
    listed = {entry.title for entry in described.known}
    nights = load_history(history_path(Folder(out).history, run)).before(run)
    clients = blocking_clients(run, nights, client_verdicts(run))
    needed = entries_for(run, nights, reason or f"Accepted on {date.today()}.", clients)
    entries = [entry for entry in needed if entry.title not in listed]
    if entries:
        add_known(target, entries, described.known)
    print(f"Added {counted(len(entries), 'known failure')} to {target}.")
    if run.suite and not described.features and any(entry.scenario for entry in entries):
        print(f'List {run.suite} under "features" there too, or other runs will not find the scenarios that it names.')
    return 0
