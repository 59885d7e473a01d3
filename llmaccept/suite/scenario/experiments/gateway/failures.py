"""What a gateway makes of an upstream that fails."""

import time
from collections.abc import Iterator
from itertools import pairwise

from llmaccept import filler
from llmaccept.client.retry_after import asked_wait
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.sides import both_sides, upstream_of
from llmaccept.suite.scenario.outcomes import Inconclusive, SoftMismatch
from llmaccept.suite.scenario.upstream_log import started_ns
from llmaccept.targets.credentials import credentials_in
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.secret_search import RUN, SecretSearch, is_plain_word
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.checks.http import retry_after
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.shape import json_text

_RETRIED_4XX, _COOLING_STATUSES = (408, 409, 429), (429, 503)
_LONGEST_COOLDOWN, _PAUSE_SECONDS = 65.0, 0.5
_TIMER_SLACK = 0.05  # seconds by which a gateway's timer may be early


def _failures(talk: Conversation) -> Iterator[tuple[Analysis, list[Analysis]]]:
    """Ends the step unless the upstream failed at every try."""
    for analysis, arrivals in both_sides(talk):
        talk.expect_error(analysis)
        if not arrivals:
            raise Inconclusive("the request did not reach the upstream")
        if any(not each.unanswered and each.reply.first.finish for each in arrivals):
            raise Inconclusive("the upstream did not fail")
        yield analysis, arrivals


def _is_retried(analysis: Analysis) -> bool:
    """As the vendors' SDKs decide."""
    if analysis.exchange.response.header("x-should-retry") == "false":
        return False
    return analysis.status in _RETRIED_4XX or analysis.status >= 500 or not analysis.status


def _seen(analysis: Analysis) -> str:
    if analysis.refusal or analysis.exchange.ending != "complete":
        return analysis.refusal or analysis.exchange.error
    if analysis.breaks(rules.STREAM_CUT):
        return "a stream that stops without an error"
    finish = analysis.reply.first.finish
    ending = "no finish reason" if finish is None else f'the finish reason "{finish}"'
    return f"status {analysis.status} and {'an unknown finish reason' if finish == 'other' else ending}"


def check_failure_shows(talk: Conversation) -> None:
    """A stream that just stops is fair only if the upstream's did."""
    for analysis, arrivals in _failures(talk):
        last, ending = arrivals[-1], analysis.exchange.ending
        in_stream = analysis.prompt.stream and analysis.refusal and not analysis.breaks(rules.ERROR_STATUS_200)
        as_it_was = last.breaks(rules.STREAM_CUT) and last.exchange.ending == "complete" and analysis.unreadable
        if not (ending == "complete" and (in_stream or analysis.status == last.status >= 400)):
            talk.log.set_aside.add(analysis)  # its findings only say how it broke
        if ending == "timeout":
            talk.log.set_aside.remove(analysis)
            raise SoftMismatch("a failure", analysis.exchange.error, rules.GATEWAY_FAILURE_HIDDEN, "hang")
        if not (analysis.status >= 400 or ending == "reset" or in_stream or as_it_was):
            raise SoftMismatch("a failure", _seen(analysis), rules.GATEWAY_FAILURE_HIDDEN, _kind(last))


def _kind(failure: Analysis) -> str:
    if failure.status >= 400:
        return "error status"
    if failure.refusal:
        return "error in mid-stream"
    return "cut stream" if failure.exchange.ending == "complete" else "broken connection"


def check_stays_retriable(talk: Conversation) -> None:
    """After status 200 the upstream's failure has no status, and a gateway that gives one must give a 5xx."""
    for analysis, arrivals in _failures(talk):
        last = arrivals[-1]
        can_be_retried = _is_retried(last) or last.status == 200
        gave_status = analysis.status >= 400 or (last.status >= 400 and analysis.refusal)
        if can_be_retried and gave_status and not _is_retried(analysis):
            field = f"status {last.status}" if last.status >= 400 else _kind(last)
            raise SoftMismatch("429 or a 5xx status", _seen(analysis), rules.GATEWAY_NOT_RETRIABLE, field)
        if last.status == 400 and analysis.status and _is_retried(analysis):
            talk.warn(SoftMismatch("a 4xx, as the upstream gave", _seen(analysis), rules.ERROR_BLAMES_SERVER, "status"))


def check_wait_survives(talk: Conversation) -> None:
    """Less any time that has passed since, and less rounding."""
    for analysis, arrivals in _failures(talk):
        if (asked := retry_after(arrivals[-1].exchange.response)) is None:
            raise Inconclusive("the upstream asked for no wait")
        passed = (started_ns(analysis) - started_ns(arrivals[-1])) / 1e9 + (analysis.timing.total_ms or 0) / 1000
        got = asked_wait(analysis.exchange.response)
        if got is None or got < asked - passed - 0.5:
            got_in_words = "none" if got is None else f"{got:g} s"
            raise SoftMismatch(f"{asked:g} s", got_in_words, rules.GATEWAY_RETRY_AFTER, "Retry-After")


def check_tries(talk: Conversation, most: int) -> None:
    for _, arrivals in _failures(talk):
        if len(arrivals) > most:
            span = (started_ns(arrivals[-1]) - started_ns(arrivals[0])) / 1e6
            raise SoftMismatch(f"at most {most}", f"{len(arrivals)} in {span:,.0f} ms", rules.GATEWAY_RETRIES, "tries")


def check_no_early_retry(talk: Conversation) -> None:
    for _, arrivals in _failures(talk):
        for refused, again in pairwise(arrivals):
            asked, waited = retry_after(refused.exchange.response) or 0, (started_ns(again) - started_ns(refused)) / 1e9
            if waited < asked - _TIMER_SLACK:
                raise SoftMismatch(f"{asked:g} s", f"{waited * 1000:,.0f} ms", rules.GATEWAY_RETRIES, "wait")


def check_key_hidden(talk: Conversation) -> None:
    """One that the client sent itself is no secret from it, and a placeholder would match ordinary words."""
    for analysis, arrivals in both_sides(talk):
        if not arrivals:
            raise Inconclusive("the request did not reach the upstream")
        own, response = list(map(_bare, credentials_in(analysis.exchange.request))), analysis.exchange.response
        seen, search = json_text(response.headers).encode() + response.body, SecretSearch(by_name=False)
        for key in filter(None, own):
            seen = seen.replace(key.encode(), b"")
        for key in (_bare(key) for arrival in arrivals for key in credentials_in(arrival.exchange.request)):
            if len(key) >= RUN and not is_plain_word(key) and key not in own:
                search.add(key, surely=False)
        if search.spans(seen):
            raise SoftMismatch("a response without the upstream's key", "one with it", rules.GATEWAY_KEY_SHOWN)


def _bare(credential: str) -> str:
    return credential.rpartition(" ")[2]


def wait_for_gateway(talk: Conversation) -> None:
    """It may still be cooling down after another scenario."""
    upstream_of(talk)
    for analysis in _plain_requests(talk):
        talk.log.set_aside.add(analysis)
        if not analysis.unanswered:
            return
        if analysis.exchange.ending != "complete":
            break
    talk.log.set_aside.remove(analysis)
    talk.usable(analysis)


def check_next_request_works(talk: Conversation) -> None:
    """A gateway may cool down first, unless the client was to blame. It then says so with 429 or 503."""
    may_cool_down = all(arrival.status != 400 for _, arrivals in both_sides(talk) for arrival in arrivals)
    for analysis in _plain_requests(talk):
        talk.focus = analysis
        talk.log.set_aside.add(analysis)
        if not analysis.unanswered:
            return
        if not may_cool_down or analysis.status not in _COOLING_STATUSES:
            break
    raise SoftMismatch("an answer", analysis.error or "", rules.GATEWAY_NO_RECOVERY, f"status {analysis.status}")


def _plain_requests(talk: Conversation) -> Iterator[Analysis]:
    """Without the scenario's script, for as long as a cooldown may take."""
    end, pause = time.monotonic() + _LONGEST_COOLDOWN, _PAUSE_SECONDS
    while time.monotonic() < end:
        prompt = simplest_prompt(talk.server, stream=talk.prompt.stream, turns=[Turn("user", filler.new_mark())])
        (analysis,) = talk.send_aside([talk.server.generation(talk.api, prompt)])
        talk.expect_error(analysis)
        yield analysis
        time.sleep(pause)
        pause = min(2 * pause, 4.0)
