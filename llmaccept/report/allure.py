"""Allure 3: what a run adds to its scenarios' results."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from llmaccept.report.folder import OWN, Folder
from llmaccept.report.summary import RUN_AS_A_WHOLE, as_page
from llmaccept.verdict.clients import STANDINGS, names_of
from llmaccept.verdict.verdict import Verdict

RUN_FILES = f"{OWN}run-"  # those that describe a run as a whole, and are made anew when runs are merged
_OURS = b"# Written by llmaccept\n"


def write_run_files(folder: Folder, verdict: Verdict) -> None:
    def write(name: str, content: Any) -> None:
        data = content.encode() if isinstance(content, str) else msgspec.json.encode(content)
        folder.write(folder.allure_results / f"{RUN_FILES}{name}", data)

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
    full = folder.allure_results / f"{RUN_FILES}result.json"
    with suppress(OSError):
        full.unlink()
    if verdict.run_reasons:
        labels = {"epic": "Verdict", "feature": "Verdict", "severity": "blocker", "outcome": "verdict"}
        result = {
            **dict.fromkeys(("uuid", "historyId", "testCaseId"), f"{OWN}run"),
            **dict.fromkeys(("name", "fullName"), RUN_AS_A_WHOLE),
            "status": "broken" if run.error else "failed",
            "statusDetails": {"message": "\n".join(verdict.run_reasons)},
            "labels": [{"name": name, "value": value} for name, value in labels.items()],
        }
        write("result.json", result | span)


def _write_environment(folder: Folder, verdict: Verdict) -> None:
    """Allure fixes this file's name, so a first line tells ours from one of the user's."""
    path, run = folder.allure_results / "environment.properties", verdict.run
    if path.exists() and not path.read_bytes().startswith(_OURS):
        return
    facts = {"Target": run.target, "Model": run.model, "APIs": ", ".join(run.apis), "Scope": verdict.scope}
    tried = sorted(
        (each for each in verdict.clients if each.was_tried), key=lambda each: STANDINGS.index(each.standing)
    )
    for each in tried:
        facts[names_of([each], verdict.clients)[0]] = f"{each.standing}. {each.reason}".rstrip(". ")
    lines = [f"{_key(name)}={json.dumps(value)[1:-1]}\n" for name, value in facts.items() if value]
    folder.write(path, _OURS + "".join(lines).encode())


def _key(name: str) -> str:
    """Java's escapes are those of JSON. A key needs them for its separators too."""
    return re.sub("[=: ]", r"\\\g<0>", json.dumps(name)[1:-1])
