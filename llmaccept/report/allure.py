"""Allure 3: what a run adds to its scenarios' results, and building the page."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path
from typing import Any

import msgspec

from llmaccept.report.folder import OWN, Folder, write_atomically
from llmaccept.report.summary import RUN_AS_A_WHOLE, as_page
from llmaccept.verdict.history import history_path
from llmaccept.verdict.verdict import Verdict

PINNED = "allure@3.18.0"
RUN_FILES = f"{OWN}run-"  # those that describe a run as a whole, and are made anew when runs are merged
_OURS = b"# Written by llmaccept\n"
_HISTORY_NIGHTS = 20
_TRACKER = re.compile(r"<script[^>]*googletagmanager[^>]*>\s*</script>|<script>\s*window\.dataLayer.*?</script>", re.S)
_NO_NODE = 'The Allure page needs Node.js 20 or later (https://nodejs.org). With it, run "llmaccept report {}".'


def write_run_files(folder: Folder, verdict: Verdict) -> None:
    def write(name: str, content: Any) -> None:
        data = content.encode() if isinstance(content, str) else msgspec.json.encode(content)
        (folder.allure_results / f"{RUN_FILES}{name}").write_bytes(data)

    run = verdict.run
    span = {"start": int(run.started * 1000), "stop": int((run.started + run.seconds) * 1000)}
    write("summary-attachment.html", as_page(verdict, has_allure=False, linked=False))
    summary = {"name": "Summary", "type": "text/html", "source": f"{RUN_FILES}summary-attachment.html"}
    write("globals.json", {"attachments": [summary], "errors": []})
    metrics = [
        {
            "id": f"{run.id}-{number}-{name}",
            "key": f"{trend.result.name}, {trend.result.api} {trend.result.mode}: {trend.title} {name}",
            "value": value,
            "title": f"{trend.result.api} {trend.result.mode}, {name}",
            "group": f"{trend.result.name}: {trend.title}",
            "unit": trend.unit,
            "better": "lower" if trend.unit == "ms" else "higher",
            **span,
        }
        for number, trend in enumerate(verdict.trends)
        for name, value in (("p50", trend.stat.p50), ("p95", trend.stat.p95))
    ]
    if metrics:
        write("perf.json", metrics)
    _write_environment(folder, verdict)
    whole = folder.allure_results / f"{RUN_FILES}result.json"
    whole.unlink(missing_ok=True)
    if verdict.objections:
        labels = {"epic": "Verdict", "feature": "Verdict", "severity": "blocker", "outcome": "verdict"}
        result = {
            **dict.fromkeys(("uuid", "historyId", "testCaseId"), f"{OWN}run"),
            **dict.fromkeys(("name", "fullName"), RUN_AS_A_WHOLE),
            "status": "broken" if run.error else "failed",
            "statusDetails": {"message": "\n".join(verdict.objections)},
            "labels": [{"name": name, "value": value} for name, value in labels.items()],
        }
        write("result.json", result | span)


def _write_environment(folder: Folder, verdict: Verdict) -> None:
    """Allure fixes this file's name, so a first line tells ours from one of the user's."""
    path, run = folder.allure_results / "environment.properties", verdict.run
    if path.exists() and not path.read_bytes().startswith(_OURS):
        return
    facts = {"Target": run.target, "Model": run.model, "APIs": ", ".join(run.apis), "Scope": verdict.scope}
    # Java's escapes are those of JSON.
    lines = [f"{name}={json.dumps(value)[1:-1]}\n" for name, value in facts.items() if value]
    path.write_bytes(_OURS + "".join(lines).encode())


def build_page(folder: Folder, verdict: Verdict) -> str | None:
    """Returns why there is no page, if there is none."""
    if (command := _command()) is None:
        return _NO_NODE.format(folder.root)
    run = verdict.run
    kept_history = history_path(folder.history, run).with_suffix(".allure.jsonl")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        # Each line is marked with its run, so that building a page again adds no night.
        mark = f'{{"llmaccept":"{run.id}",'.encode()
        lines = kept_history.read_bytes().splitlines(keepends=True) if kept_history.exists() else []
        earlier = [line for line in lines if not line.startswith(mark)][-_HISTORY_NIGHTS:]
        (work / "history.jsonl").write_bytes(b"".join(earlier))
        (work / "allurerc.json").write_bytes(msgspec.json.encode(_settings(verdict, work)))
        try:
            done = subprocess.run(
                [*command, "generate", folder.allure_results.name, "--config", str(work / "allurerc.json")],
                cwd=folder.root,  # Allure reads the folder's path as a pattern, so it gets only the last name
                env=os.environ | {"NO_COLOR": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=900,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return "Allure did not finish its page in 15 minutes."
        if done.returncode or not (work / "page/index.html").exists():
            last_words = (done.stderr or done.stdout).decode(errors="replace").strip()[-400:]
            return f"Allure could not build its page: {last_words}"
        write_atomically(folder.allure_page, _finished((work / "page/index.html").read_text("utf-8"), verdict))
        if run.whole:
            tonight = (work / "history.jsonl").read_bytes().splitlines()[-1]
            write_atomically(kept_history, b"".join([*earlier, mark, tonight[1:], b"\n"]))
    return None


def _command() -> list[str] | None:
    if allure := shutil.which("allure"):
        version = subprocess.run([allure, "--version"], capture_output=True, text=True, check=False).stdout.strip()
        if not version.startswith("2."):  # Allure 2 takes other settings
            return [allure]
    npx = shutil.which("npx")
    return [npx, "--yes", "--prefer-offline", PINNED] if npx else None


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
        "inconclusive": "Inconclusive: the model did not set the stage",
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
