"""The verdict, in a terminal or a job's log."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from llmaccept.profiles.client import harm_note
from llmaccept.quantities import counted
from llmaccept.report.folder import Folder
from llmaccept.targets.mask import printable
from llmaccept.verdict.causes import Cause
from llmaccept.verdict.history import history_path
from llmaccept.verdict.verdict import Verdict

_MOST_CAUSES, _MOST_EXAMPLES = 40, 4
_LABELS = {
    "error": ("ERROR", "red"),
    "failure": ("FAILED", "red"),
    "warning": ("warning", "yellow"),
    "known": ("known", "yellow"),
}
_CLIENT_STYLES = {"works": "green", "unjudged": "dim", "degraded": "yellow", "broken": "red"}


def say(text: str | Text = "", style: str = "", indent: int = 0, stderr: bool = False) -> None:
    """Text is never read as markup. A terminal wraps at words; a log keeps each line whole."""
    console = Console(stderr=stderr, highlight=False)
    line = text if isinstance(text, Text) else Text(printable(text), style)
    if console.is_terminal and indent:
        console.print(Padding(line, (0, 0, 0, indent), expand=False))
    else:
        console.print(Text(" " * indent) + line, soft_wrap=True)


def show_verdict(verdict: Verdict, folder: Folder) -> None:
    # The worst comes last, next to the verdict, where a terminal leaves the reader.
    for cause in reversed(verdict.causes[:_MOST_CAUSES]):
        _show_cause(cause, folder)
    if len(verdict.causes) > _MOST_CAUSES:
        say(f"\nThe summary has {len(verdict.causes) - _MOST_CAUSES} more causes.")
    for at, (standing, line) in enumerate(reversed(verdict.client_lines)):
        say(line if at else f"\n{line}", _CLIENT_STYLES[standing])
    say(f"\n{verdict.headline}", "bold green" if verdict.accepted else "bold red")
    for reason in verdict.reasons:
        say(reason, "red", 2, stderr=reason in (verdict.run.error, verdict.run.write_error))
    changes = verdict.changes
    moved = {
        "newly failing": changes.newly_failing,
        "fixed": changes.fixed,
        "no longer tested": changes.no_longer_tested,
    }
    if any(moved.values()):
        say(
            "Since the last full run: " + ", ".join(f"{len(k):,} {name}" for name, k in moved.items() if k) + ".", "", 2
        )
    own_history = history_path(folder.history, verdict.run)
    if verdict.run.results and not changes.since and set(folder.history.glob("*.json")) - {own_history}:
        say("Not compared with earlier nights: those in this folder had another target, or other paths.", "yellow", 2)
    for trend in verdict.slowdowns[:3]:
        say(f"Slower. {trend.describe()}", "yellow", 2)
    if verdict.not_covered:
        say(verdict.not_covered, "yellow", 2)
    if verdict.run.results:
        say(verdict.scope, indent=2)
        say(verdict.spent, indent=2)


def show_pages(folder: Folder) -> None:
    if folder.allure_page.exists():
        say(f"Allure: {folder.allure_page.resolve()}")
    if folder.summary.exists():
        say(f"Report: {folder.summary.resolve()}")


def _show_cause(cause: Cause, folder: Folder) -> None:
    label, colour = _LABELS[cause.weight]
    where = f"{counted(len(cause.hits), 'scenario')} on {', '.join(cause.apis)}"
    about = f" ({cause.rule + ', ' if cause.rule else ''}{where})"
    blocking = cause.weight in ("error", "failure")
    if blocking:
        say()
    say(
        Text.assemble(
            (f"{label} ", f"bold {colour}"), (printable(cause.title), "bold" if blocking else ""), (about, "dim")
        )
    )
    if not blocking:
        return
    examples = list(cause.examples.values())[:_MOST_EXAMPLES]
    if cause.harm:
        say(cause.harm, indent=2)
    for _, finding in examples:
        say(finding.message + harm_note(finding.breaks, finding.degrades), "red", 2)
    for result, finding in examples[:1]:
        say(f"first in {result.location} [{result.api}, {result.mode}]{finding.step and ': ' + finding.step}", "dim", 2)
        if finding.evidence:
            say(f"  evidence: {folder.allure_results / finding.evidence}", "dim")
