"""Proving that something is absent: it is refused twice, beside a control that works."""

import re
import time

from llmaccept.targets.gaps import SUBJECTS, Cause, Gap, Probe
from llmaccept.targets.probe_http import call
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Reading
from llmaccept.wire.api import Api
from llmaccept.wire.checks.http import media_type
from llmaccept.wire.model.exchange import Request, encode_exchange

_UNSUPPORTED = re.compile(r"not support|unsupported|n't support|not implemented", re.IGNORECASE)
_BUSY_STATUSES = (408, 429)
_PAUSE_SECONDS = 1.0


class Lacking(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


def worked(reading: Reading) -> bool:
    return reading.status == 200 and not reading.spoiled_by and not reading.refusal


def is_page(reading: Reading) -> bool:
    """Some servers answer any path that they lack with their web page."""
    return 0 < reading.status < 400 and media_type(reading.exchange.response) == "text/html"


def says_unsupported(reading: Reading) -> bool:
    return reading.status == 501 or (reading.status == 500 and bool(_UNSUPPORTED.search(reading.reply.error or "")))


def refused(reading: Reading) -> bool:
    """A 401 or a 5xx is a failure and no refusal, so the scenarios run and show it."""
    blames_request = 400 <= reading.status < 500 and reading.status not in (401, *_BUSY_STATUSES)
    return blames_request or says_unsupported(reading) or is_page(reading)


def describe(reading: Reading) -> str:
    return "a web page came" if is_page(reading) else reading.fault or f"status {reading.status}"


class Prober:
    """The requests of one probe."""

    def __init__(self, server: Server, api: Api, subject: str) -> None:
        self.server = server
        self.api = api
        self.subject = subject
        self.readings: list[Reading] = []

    def send(self, request: Request) -> Reading:
        self.readings.append(call(self.server, request))
        return self.readings[-1]

    def answer(self, request: Request) -> Reading:
        """Raises Lacking if the server is too busy or too slow to give one."""
        reading = self.send(request)
        if reading.status in _BUSY_STATUSES:
            time.sleep(_PAUSE_SECONDS)
            reading = self.send(request)
        if reading.status in _BUSY_STATUSES or reading.exchange.ending == "timeout":
            raise Lacking("no answer", describe(reading))
        return reading

    def control(self, request: Request) -> Reading:
        if not worked(reading := self.answer(request)):
            raise Lacking("no answer", f"its control got {describe(reading)}")
        return reading

    def twice_if_refused(self, request: Request, control: Request) -> Reading:
        if not refused(reading := self.answer(request)):
            return reading
        self.control(control)
        return self.answer(request)

    def conclude(self, lacking: Lacking | None, what: str = "") -> Probe:
        """Keeps the probe, and its exchanges as evidence."""
        server, probe = self.server, Probe(self.api.name, self.subject)
        for number, reading in enumerate(self.readings, 1):
            masked = server.mask.exchange(reading.exchange, reading.reply, is_error=reading.fault is not None)
            probe.evidence.append(f"probe-{probe.api}-{probe.subject}-{number}")
            server.probe_exchanges[probe.evidence[-1]] = encode_exchange(masked)
        if lacking:
            what = what or SUBJECTS[self.subject]
            unproved = lacking.cause == "no answer"
            opening = f"the probe for {what} proved nothing" if unproved else f"the server lacks {what}"
            probe.gap = Gap(self.subject, lacking.cause, server.mask.text(f"{opening} ({lacking})"), probe.evidence)
        server.probes[probe.api, probe.subject] = probe
        return probe
