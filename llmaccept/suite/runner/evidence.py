"""A scenario's evidence, as files among the Allure results: its exchanges, curl commands and pictures."""

import secrets
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from llmaccept.load.figures import FIGURES
from llmaccept.quantities import rounded
from llmaccept.report import plots
from llmaccept.report.folder import OWN, Folder
from llmaccept.suite.runner.scenario_result import Shown
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.targets.curl import curl
from llmaccept.targets.gaps import Gap
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Exchange, encode_exchange

MAX_EXCHANGES = 40  # beside those that show a finding
_KEPT_OF_ENDLESS_BODY = 256 << 10


class Attachment(NamedTuple):
    """A file that Allure shows with a scenario."""

    title: str
    file: str
    media_type: str


class Evidence(NamedTuple):
    """A scenario's files, and its latency in words."""

    attachments: list[Attachment]
    figures: dict[str, str]


def write_evidence(folder: Folder, talk: Conversation, shown: list[Shown], gap: Gap | None) -> Evidence:
    attachments: list[Attachment] = []
    commands, files = [], {}
    stem = f"{OWN}{secrets.token_hex(8)}"

    def attach(title: str, suffix: str, media_type: str, data: bytes) -> str:
        attachments.append(Attachment(title, f"{stem}-{len(attachments)}-attachment.{suffix}", media_type))
        folder.write(folder.allure_results / attachments[-1].file, data)
        return attachments[-1].file

    telling = {analysis for _, analysis in shown}
    failing = {analysis for finding, analysis in shown if finding.level == "must"}
    numbered = [(f"Exchange {n}", analysis) for n, analysis in enumerate(talk.log.analyses, 1)]
    numbered += [("Waited out", analysis) for analysis in talk.log.waited_out]
    for place, (title, analysis) in enumerate(numbered):
        if place < MAX_EXCHANGES or analysis in telling:
            arrivals = talk.upstream.arrivals(analysis) if talk.upstream and shown else []
            masked = talk.server.mask.exchange(_bounded(analysis), analysis.reply, is_error=analysis.error is not None)
            note = ", shows a problem" if analysis in telling else ""
            title += f": {analysis.status or analysis.exchange.ending}{note}"
            file = files[analysis] = attach(title, "json", "application/json", encode_exchange(masked))
            if analysis in failing and (body := masked.response.body[:_KEPT_OF_ENDLESS_BODY]):
                attach("Its response, as text", "txt", "text/plain", body.decode(errors="replace").encode())
            for number, arrival in enumerate(arrivals[:MAX_EXCHANGES], 1):
                behind = encode_exchange(talk.server.mask.exchange(arrival.exchange, arrival.reply, is_error=False))
                about = f"Upstream, try {number}: {arrival.status or arrival.exchange.ending}"
                attach(about, "json", "application/json", behind)
            commands.append(f"# {title}\n{curl(talk.server, analysis.exchange.request, masked.request, file)}\n")
    for number, name in enumerate(gap.evidence if gap else (), 1):
        attachments.append(Attachment(f"Probe {number}", folder.probe_file(name).name, "application/json"))
    for finding, source in shown:
        finding.evidence = files.get(source, "") if source else ""
    if commands:
        attach("curl", "txt", "text/plain", "\n".join(commands).encode())
    pictures = dict(talk.log.pictures)
    if streamed := next((analysis for analysis in reversed(talk.log.analyses) if analysis.timing.token_times_ns), None):
        pictures["Tokens over time"] = plots.tokens_over_time(streamed.timing)
    for title, picture in pictures.items():
        attach(title, "svg", "image/svg+xml", picture.encode())
    return Evidence(attachments, _figures(talk.log.analyses))


def _bounded(analysis: Analysis) -> Exchange:
    exchange = analysis.exchange
    if exchange.ending not in ("too-large", "timeout") or len(exchange.response.body) <= _KEPT_OF_ENDLESS_BODY:
        return exchange
    response = replace(exchange.response, body=exchange.response.body[:_KEPT_OF_ENDLESS_BODY])
    return replace(exchange, response=response, timing=None)


def _figures(analyses: list[Analysis]) -> dict[str, str]:
    timings = [analysis.timing for analysis in analyses if analysis.timing.tokens and not analysis.refusal]
    figures = {}
    for name in ("ttft_ms", "total_ms", "tokens_per_second"):
        if values := [value for timing in timings if (value := getattr(timing, name)) is not None]:
            several = f" (median of {len(values)})" if len(values) > 1 else ""
            figures[FIGURES[name].title] = f"{rounded(median(values))} {FIGURES[name].unit}{several}"
    return figures
