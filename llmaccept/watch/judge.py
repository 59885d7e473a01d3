"""Judging the exchanges that the proxy hands over: a line for each, and the summary at the end."""

import io
import sys
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import urllib3
from msgspec.structs import replace

from llmaccept.client.limits import Limits
from llmaccept.profiles.client import harm_note
from llmaccept.quantities import counted
from llmaccept.report.findings import described
from llmaccept.targets.credentials import credentials_in
from llmaccept.targets.mask import Mask
from llmaccept.watch.assembly import exchanges
from llmaccept.watch.records import Record
from llmaccept.watch.store import Store
from llmaccept.watch.summary import Summary, was_given_up
from llmaccept.wire.analyze import Analysis, analyze_finished
from llmaccept.wire.findings import shorten
from llmaccept.wire.model.exchange import Exchange, Json, encode_exchange
from llmaccept.wire.surrogates import captured_body

_REMEMBERED_KEYS = 16  # beside those of the exchange itself, since a server may echo another user's


@dataclass(frozen=True)
class Judging:
    """What to do with the traffic."""

    host: str
    prefix: str
    out: Path
    save_all: bool
    max_bytes: int

    def __call__(self, records: Iterator[Record]) -> int:
        judge = _Judge(self)
        for exchange in exchanges(records):
            if exchange is None:
                judge.summary.unjudged += 1
                continue
            try:
                _show(judge.take(exchange))
            except Exception as error:  # one exchange must not end the judging of the others
                judge.summary.unjudged += 1
                _show(f"{_clock(exchange)} not judged: {type(error).__name__}")
        text = judge.summary.text(judge.store)
        note = judge.store.write_summary(text)
        _show(f"\n{text}\n{note}")
        return judge.summary.exit_status(judge.store)


class _Judge:
    def __init__(self, judging: Judging) -> None:
        self.summary = Summary()
        self.store = Store(judging.out, judging.max_bytes)
        self._judging = judging
        self._keys: OrderedDict[str, None] = OrderedDict()
        self._mask: Mask | None = None

    def take(self, exchange: Exchange) -> str:
        """Returns its line."""
        analysis = _analyzed(exchange)
        mask = self._mask_for(analysis)
        findings = [described(analysis, finding, mask) for finding in analysis.findings]
        refusal = mask.text(analysis.refusal or "") if analysis.action == "generate" else ""
        note, is_new = "", self.summary.is_new(analysis, refusal)
        if findings or refusal or was_given_up(analysis) or self._judging.save_all:
            masked = mask.exchange(analysis.exchange, analysis.reply, is_error=analysis.error is not None)
            note = self.store.save(encode_exchange(masked), is_new)
        self.summary.add(analysis, findings, refusal, note)
        return " ".join(filter(None, [_line(analysis, findings, refusal, mask), note and f"-> {note}"]))

    def _mask_for(self, analysis: Analysis) -> Mask:
        own = list(credentials_in(analysis.exchange.request))
        is_new = any(key not in self._keys for key in own)
        for key in own:
            self._keys[key] = None
            self._keys.move_to_end(key)
        while len(self._keys) > _REMEMBERED_KEYS + len(own):
            self._keys.popitem(last=False)
        if is_new or self._mask is None:
            self._mask = Mask()
            self._mask.add_address(self._judging.host, self._judging.prefix)
            for key in self._keys:
                self._mask.add_secret(key)
        return self._mask


def _analyzed(exchange: Exchange) -> Analysis:
    request, response = exchange.request, exchange.response
    body = _decompressed(request.body, request.header("content-encoding"))
    request.body = captured_body(body)
    if encoding := response.header("content-encoding"):
        response.body = _decompressed(response.body, encoding)
        exchange.timing = exchange.timing and replace(exchange.timing, reads=[])  # their sizes no longer fit
    return analyze_finished(exchange)


def _decompressed(body: bytes, encoding: str | None) -> bytes:
    """One that cannot be is judged as it stands."""
    if encoding:
        reader = urllib3.HTTPResponse(io.BytesIO(body), {"content-encoding": encoding}, preload_content=False)
        with suppress(urllib3.exceptions.DecodeError):
            body = reader.read(Limits().max_bytes + 1, decode_content=True)
        if len(body) > Limits().max_bytes:
            raise OverflowError
    return body


def _line(analysis: Analysis, findings: list[Json], refusal: str, mask: Mask) -> str:
    exchange, timing = analysis.exchange, analysis.timing
    asked = shorten(mask.text(f"{exchange.request.method} {exchange.request.path}"))
    facts = [f"{timing.total_ms or 0:,.0f} ms", *[counted(timing.tokens, "token")] * bool(timing.tokens)]
    facts += [f"the first after {timing.ttft_ms:,.0f} ms"] if timing.ttft_ms else []
    facts += ["the client left"] * (exchange.ending == "left")
    outcome = [f"failed with {refusal}"] * bool(refusal)
    for finding in sorted(findings, key=lambda each: each["level"])[:1]:
        outcome.append(
            "{level} {rule}: {message}".format(**finding) + harm_note(finding["breaks"], finding["degrades"])
        )
    outcome += [f"and {counted(len(findings) - 1, 'more finding')}"] * (len(findings) > 1)
    verdict = "; ".join(outcome) or ("no finding" if analysis.api else "a route of no API")
    return f"{_clock(exchange)} {asked} {analysis.status or '-'} ({', '.join(facts)}): {verdict}"


def _clock(exchange: Exchange) -> str:
    return time.strftime("%H:%M:%S", time.localtime(exchange.timing.started_unix_ns / 1e9 if exchange.timing else None))


def _show(text: str) -> None:
    with suppress(OSError):  # whoever read the lines may have gone
        print(text, file=sys.stdout, flush=True)
