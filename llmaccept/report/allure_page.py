"""Building Allure 3's page."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from pathlib import Path
from typing import Any

import msgspec

from llmaccept.report.folder import Folder
from llmaccept.report.summary import RUN_AS_A_WHOLE, as_page
from llmaccept.verdict.history import history_path
from llmaccept.verdict.verdict import Verdict

PINNED = "allure@3.18.0"
_HISTORY_NIGHTS = 20
_MOST_SECONDS = 300
_TRACKER = re.compile(r"<script[^>]*googletagmanager[^>]*>\s*</script>|<script>\s*window\.dataLayer.*?</script>", re.S)
_NO_NODE = 'The Allure page needs Node.js 20 or later (https://nodejs.org). With it, run "llmaccept report {}".'


def build_page(folder: Folder, verdict: Verdict) -> str | None:
    """Returns why there is no page, if there is none."""
    again = f'To try again, run "llmaccept report {folder.root} --out {folder.root}".'
    try:
        with tempfile.TemporaryDirectory() as work:
            return _build(folder, verdict, Path(work))
    except subprocess.TimeoutExpired:
        return f"Allure did not finish its page in {_MOST_SECONDS // 60} minutes. {again}"
    except KeyboardInterrupt:
        return f"Allure was stopped before it had finished its page. {again}"
    except OSError as error:
        return f"Allure could not build its page: {error.strerror}."


def _build(folder: Folder, verdict: Verdict, work: Path) -> str | None:
    if (command := _command(work)) is None:
        return _NO_NODE.format(folder.root)
    run = verdict.run
    kept_history = history_path(folder.history, run).with_suffix(".allure.jsonl")
    # Each line is marked with its run, so that building a page again adds no night.
    mark = f'{{"llmaccept":"{run.id}",'.encode()
    lines = kept_history.read_bytes().splitlines(keepends=True) if kept_history.exists() else []
    earlier = [line for line in lines if not line.startswith(mark)][-_HISTORY_NIGHTS:]
    (work / "history.jsonl").write_bytes(b"".join(earlier))
    (work / "allurerc.json").write_bytes(msgspec.json.encode(_settings(verdict, work)))
    # Allure reads the folder's path as a pattern, so it gets only the last name.
    arguments = ["generate", folder.allure_results.name, "--config", str(work / "allurerc.json")]
    status, output = _call([*command, *arguments], folder.root, work)
    if status or not (work / "page/index.html").exists():
        return f"Allure could not build its page: {output[-400:]}"
    files: dict[Path, bytes | str] = {
        folder.allure_page: _finished((work / "page/index.html").read_text("utf-8"), verdict),
        folder.summary: as_page(verdict, has_allure=True),
    }
    if run.full:
        tonight = (work / "history.jsonl").read_bytes().splitlines()[-1]
        files[kept_history] = b"".join([*earlier, mark, tonight[1:], b"\n"])
    folder.replace(files)
    return None


def _command(work: Path) -> list[str] | None:
    allure = shutil.which("allure")
    if allure and not _call([allure, "--version"], work, work)[1].startswith("2."):  # Allure 2 takes other settings
        return [allure]
    npx = shutil.which("npx")
    return [npx, "--yes", "--prefer-offline", PINNED] if npx else None


def _call(command: list[str], folder: Path, work: Path) -> tuple[int, str]:
    """The status and the output. However this ends, so do the program and all that it started."""
    environment = os.environ | {"NO_COLOR": "1"}
    with ExitStack() as stack:
        with _interrupts_deferred(), (work / "output").open("wb") as output:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=folder, env=environment,
                start_new_session=True,
            )  # fmt: skip
            stack.callback(_kill_group, process)
        return process.wait(_MOST_SECONDS), (work / "output").read_text("utf-8", "replace").strip()


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """An interrupt inside Popen would leave a child that nobody knows of."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for each in caught:
            signal.raise_signal(each)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _settings(verdict: Verdict, work: Path) -> dict[str, Any]:
    def category(name: str, **labels: str) -> dict[str, Any]:
        patterns = {
            label: "^" + re.sub(r"[^\w ]", r"\\\g<0>", value, flags=re.ASCII) + "$" for label, value in labels.items()
        }
        return {"name": name, "matchers": {"labels": patterns}, "groupByMessage": False}

    failures = [cause.title for cause in verdict.causes if cause.weight == "failure"][:100]
    outcomes = {
        "verdict": RUN_AS_A_WHOLE,
        "error": "Could not run",
        "failed": "Other failures",
        "warning": "Warnings",
        "known": "Known failures",
        "inconclusive": "Inconclusive",
        "skipped": "Not offered",
    }
    rules = [category(f"Does not hold: {title}", outcome="failed", cause=title) for title in failures]
    rules += [category(name, outcome=outcome) for outcome, name in outcomes.items()]
    return {
        "name": "LLM API acceptance",
        "output": str(work / "page"),
        "historyPath": str(work / "history.jsonl"),
        "categories": {"rules": rules},
        "plugins": {"awesome": {"options": {"singleFile": True, "groupBy": ["epic", "feature", "story"]}}},
    }


def _finished(page: str, verdict: Verdict) -> str:
    """The page without its call to an analytics host, and with the verdict and a way to the summary on top."""
    colour = "#17692f" if verdict.accepted else "#b3261e"
    style = f"display:block;padding:8px 16px;background:{colour};color:#fff;font:600 15px/20px system-ui,sans-serif"
    slower = " It got slower." if verdict.slowdowns else ""
    banner = (
        f'<a href="../summary.html" style="{style}">{escape(verdict.headline)}.{slower} <u>Read the summary</u></a>'
    )
    return re.sub(r"<body[^>]*>", lambda body: body[0] + banner, _TRACKER.sub("", page), count=1)
