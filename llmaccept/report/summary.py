"""The summary, as JSON, JUnit, a page and short Markdown."""

import re
from collections import Counter
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2
import msgspec
from markupsafe import Markup

from llmaccept.quantities import counted, rounded
from llmaccept.report import plots
from llmaccept.report.folder import Folder
from llmaccept.targets.mask import printable
from llmaccept.verdict.causes import by_scenario
from llmaccept.verdict.changes import Trend
from llmaccept.verdict.results import Result
from llmaccept.verdict.verdict import Verdict

FORMAT = 1
RUN_AS_A_WHOLE = "The run as a whole"


def summaries(folder: Folder, verdict: Verdict) -> dict[Path, bytes | str]:
    return {
        folder.root / "summary.json": msgspec.json.format(msgspec.json.encode(as_json(verdict))),
        folder.root / "junit.xml": as_junit(verdict),
        folder.root / "summary.md": render("summary.md.jinja", verdict=verdict),
        folder.summary: as_page(verdict, has_allure=False),
    }


def as_page(verdict: Verdict, has_allure: bool, linked: bool = True) -> str:
    grid: dict[str, dict[str, Counter[str]]] = {}
    for result in verdict.run.results:
        grid.setdefault(result.feature, {}).setdefault(result.api, Counter())[result.outcome] += 1
    return render("summary.html.jinja", verdict=verdict, grid=grid, has_allure=has_allure, linked=linked)


def as_json(verdict: Verdict) -> dict[str, Any]:
    run, changes = verdict.run, verdict.changes
    return {
        "format": FORMAT,
        "accepted": verdict.accepted,
        "reasons": verdict.reasons,
        "target": run.target,
        "model": run.model,
        "apis": run.apis,
        "full": run.full,
        "incomplete": run.cut_short or bool(run.error) or (run.merged and bool(run.missing_shards)),
        "not_covered": [{"what": each.subject, "why": each.why, "apis": each.apis} for each in verdict.uncovered],
        "clients": [
            {"client": each.client.id, "api": each.client.api, "verdict": each.standing, "reason": each.reason}
            | {"name": each.client.name, "version": each.client.version}
            for each in verdict.clients
        ],
        "judged": verdict.judged,
        "counts": verdict.counts,
        "requests": verdict.requests,
        "tokens": verdict.tokens,
        "waits": sum(result.waits for result in run.results),
        "changes": {
            "newly_failing": changes.newly_failing,
            "fixed": changes.fixed,
            "no_longer_tested": changes.no_longer_tested,
            "slower": [trend.describe() for trend in verdict.slowdowns],
        },
        "scenarios": [
            {
                **{name: getattr(result, name) for name in ("feature", "name", "api", "stream", "outcome", "reason")},
                "rules": sorted({finding.rule for finding in result.findings if finding.rule}),
                "latency": result.latency,
                "clock": result.clock or None,
            }
            for result in run.results
        ],
    }


def as_junit(verdict: Verdict) -> bytes:
    root, suites = ElementTree.Element("testsuites", name=printable(verdict.headline)), {}

    def add(feature: str, name: str, seconds: float, tag: str | None, message: str) -> None:
        if feature not in suites:
            suites[feature] = ElementTree.SubElement(root, "testsuite", name=feature)
        case = ElementTree.SubElement(suites[feature], "testcase", classname=feature, name=name, time=f"{seconds:.3f}")
        if tag:
            ElementTree.SubElement(case, tag, message=message).text = message

    for result in verdict.run.results:
        name = f"{result.name} [{result.api}, {result.mode}]"
        add(result.feature, name, result.seconds, _junit_tag(result, verdict.run.strict), result.reason)
    if verdict.run_reasons:
        add("Verdict", RUN_AS_A_WHOLE, 0, "error" if verdict.run.error else "failure", " ".join(verdict.run_reasons))
    for element in (root, *suites.values()):
        for tag, name in (("testcase", "tests"), ("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
            element.set(name, str(sum(1 for _ in element.iter(tag))))
    return printable(ElementTree.tostring(root, encoding="unicode")).encode()


def _junit_tag(result: Result, strict: bool) -> str | None:
    if result.blocks(strict):
        return "error" if result.outcome == "error" else "failure"
    return None if result.outcome in ("passed", "warning") else "skipped"


def _markdown(value: object) -> str:
    """Text that stays text: no emphasis, link, tag, mention or table cell can start in it."""
    text = re.sub(r"[\\`*_\[\]|~#$]", r"\\\g<0>", " ".join(str(value).split()))
    return text.translate({38: "&amp;", 60: "&lt;", 62: "&gt;", 64: "@\u200b"}).replace("://", ":\u200b//")


@cache
def _templates(kind: str) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("llmaccept.report"),
        autoescape=kind == "html",
        finalize=_markdown if kind == "md" else None,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "rounded": rounded,
        "counted": counted,
        "by_scenario": by_scenario,
        "slowdown": Trend.describe,
        "date": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
        "trend_plot": lambda t: Markup(plots.trend([*t.earlier, (t.stat.p50, t.stat.p95)], bool(t.slower))),
    }
    return templates


def render(template: str, **values: Any) -> str:
    return _templates(template.split(".")[-2]).get_template(template).render(values)
