"""Proving that something is absent: it is refused twice, beside a control that works."""

import re
import time

from llmaccept.targets.gaps import SUBJECTS, Cause, Gap, Probe
from llmaccept.targets.probe_http import call
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.model.exchange import Request, encode_exchange

_UNSUPPORTED = re.compile(r"not support|unsupported|n't support|not implemented", re.IGNORECASE)
_BUSY_STATUSES = (408, 429, 529)
_PAUSE_SECONDS = 1.0


class Lacking(Exception):
    """Ends a probe that did not find its subject."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


def worked(analysis: Analysis) -> bool:
    return analysis.status == 200 and not analysis.unreadable and not analysis.refusal


def is_page(analysis: Analysis) -> bool:
    """Some servers answer any path that they lack with their web page."""
    return 0 < analysis.status < 400 and analysis.exchange.response.media_type == "text/html"


def says_unsupported(analysis: Analysis) -> bool:
    return analysis.status == 501 or (analysis.status == 500 and bool(_UNSUPPORTED.search(analysis.reply.error or "")))


def refused(analysis: Analysis) -> bool:
    """A 401 or a 5xx is a failure and no refusal, so the scenarios run and show it."""
    blames_request = 400 <= analysis.status < 500 and analysis.status not in (401, *_BUSY_STATUSES)
    return blames_request or says_unsupported(analysis) or is_page(analysis)


def describe(analysis: Analysis) -> str:
    return "a web page came" if is_page(analysis) else analysis.error or f"status {analysis.status}"


class Prober:
    """The requests of one probe."""

    def __init__(self, server: Server, api: Api, subject: str) -> None:
        self.server = server
        self.api = api
        self.subject = subject
        self.analyses: list[Analysis] = []

    def send(self, request: Request) -> Analysis:
        self.analyses.append(call(self.server, request))
        return self.analyses[-1]

    def answer(self, request: Request) -> Analysis:
        """Raises Lacking if the server is too busy or too slow to give one."""
        analysis = self.send(request)
        if analysis.status in _BUSY_STATUSES:
            time.sleep(_PAUSE_SECONDS)
            analysis = self.send(request)
        if analysis.status in _BUSY_STATUSES or analysis.exchange.ending == "timeout":
            raise Lacking("no answer", describe(analysis))
        return analysis

    def control(self, request: Request) -> Analysis:
        if not worked(analysis := self.answer(request)):
            raise Lacking("no answer", f"its control got {describe(analysis)}")
        return analysis

    def twice_if_refused(self, request: Request, control: Request) -> Analysis:
        if not refused(analysis := self.answer(request)):
            return analysis
        self.control(control)
        return self.answer(request)

    def conclude(self, lacking: Lacking | None, what: str = "") -> Probe:
        """Keeps the probe, and its exchanges as evidence."""
        server, probe = self.server, Probe(self.api.name, self.subject)
        for number, analysis in enumerate(self.analyses, 1):
            masked = server.mask.exchange(analysis.exchange, analysis.reply, is_error=analysis.error is not None)
            probe.evidence.append(f"probe-{probe.api}-{probe.subject}-{number}")
            server.probe_exchanges[probe.evidence[-1]] = encode_exchange(masked)
        if lacking:
            what = what or SUBJECTS[self.subject]
            unproved = lacking.cause == "no answer"
            opening = f"the probe for {what} proved nothing" if unproved else f"the server lacks {what}"
            probe.gap = Gap(self.subject, lacking.cause, server.mask.text(f"{opening} ({lacking})"), probe.evidence)
        server.probes[probe.api, probe.subject] = probe
        return probe
