"""What a gateway makes of an upstream that fails."""

import time
from collections.abc import Iterator
from itertools import pairwise

from llmaccept import filler
from llmaccept.client.retry_after import asked_wait
from llmaccept.mock.faults import find_fault
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.sides import both_sides, upstream_of
from llmaccept.suite.scenario.experiments.gateway.translation import Changed
from llmaccept.suite.scenario.outcomes import Inconclusive, Skip, SoftMismatch
from llmaccept.suite.scenario.upstream_log import started_ns
from llmaccept.targets.probes import simplest_prompt
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.checks.http import retry_after
from llmaccept.wire.gateway.aspects import shown
from llmaccept.wire.gateway.conversation import holds
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Turn

_RETRIED_4XX, _COOLING_STATUSES = (408, 409, 429), (429, 503)
_LONGEST_COOLDOWN, _PAUSE_SECONDS = 65.0, 0.5
_TIMER_SLACK = 0.05  # seconds by which a gateway's timer may be early


def _failures(talk: Conversation) -> Iterator[tuple[Analysis, list[Analysis]]]:
    """Ends the step unless the upstream failed at every try."""
    for analysis, arrivals in both_sides(talk):
        talk.expect_error(analysis)
        if not arrivals:
            raise Inconclusive("the request did not reach the upstream")
        if any(map(_answered, arrivals)):
            raise Inconclusive("the upstream did not fail")
        if (status := _scripted_status(upstream_of(talk).script_of(analysis))) and (
            arrivals[0].refusal and arrivals[0].status != status
        ):
            raise Inconclusive(f"the upstream gave {arrivals[0].refusal} before it came to the scripted failure")
        yield analysis, arrivals


def _answered(analysis: Analysis) -> bool:
    return not analysis.unanswered and analysis.reply.first.finish is not None


def _scripted_status(script: Json) -> int | None:
    if error := script.get("error"):
        return int(error["status"])
    return 200 if script.get("fault") and find_fault(script["fault"]).stage == "wire" else None


def _forbids_retry(analysis: Analysis) -> bool:
    return analysis.exchange.response.header("x-should-retry") == "false"


def _is_retried(analysis: Analysis) -> bool:
    """As the vendors' SDKs decide."""
    if _forbids_retry(analysis):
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
        if ending == "timeout":
            raise SoftMismatch("a failure", analysis.exchange.error, rules.GATEWAY_FAILURE_HIDDEN, "hang")
        if not (ending == "complete" and (in_stream or analysis.status == last.status >= 400)):
            talk.log.set_aside.add(analysis)  # its findings only say how it broke
        if not (analysis.status >= 400 or ending == "reset" or in_stream or as_it_was):
            raise SoftMismatch("a failure", _seen(analysis), rules.GATEWAY_FAILURE_HIDDEN, _kind(last))
        # Agents read a 400, to learn for one that they must shorten the conversation.
        why, told = last.reply.error or "", analysis.reply.error or ""
        if last.status == 400 and not holds(analysis.exchange.response.body.decode(errors="replace") + told, why):
            talk.warn(Changed(rules.GATEWAY_REPLY, "error message", (shown(why), shown(told))))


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
            got = '"x-should-retry: false"' if _forbids_retry(analysis) else _seen(analysis)
            raise SoftMismatch("429 or a 5xx status that can be retried", got, rules.GATEWAY_NOT_RETRIABLE, field)
        if last.status == 429 and analysis.status >= 500:
            talk.warn(Changed(rules.GATEWAY_REPLY, "status", ("429", str(analysis.status))))
        if last.status == 400 and analysis.status and _is_retried(analysis):
            talk.warn(SoftMismatch("a 4xx, as the upstream gave", _seen(analysis), rules.ERROR_BLAMES_SERVER, "status"))


def check_wait_survives(talk: Conversation) -> None:
    """Less any time that has passed since, and less rounding. A gateway may ask for its own cooldown instead."""
    for analysis, arrivals in _failures(talk):
        if (asked := retry_after(arrivals[-1].exchange.response)) is None:
            raise Inconclusive("the upstream asked for no wait")
        passed = (started_ns(analysis) - started_ns(arrivals[-1])) / 1e9 + (analysis.timing.total_ms or 0) / 1000
        got = asked_wait(analysis.exchange.response)
        if got is None or not asked - passed - 0.5 <= got <= max(asked + 1, _LONGEST_COOLDOWN):
            got_in_words = "none" if got is None else f"{got:g} s"
            raise SoftMismatch(f"{asked:g} s", got_in_words, rules.GATEWAY_RETRY_AFTER, "Retry-After")


def check_tries(talk: Conversation, most: int) -> None:
    for _, arrivals in _failures(talk):
        if len(arrivals) > most:
            span = (started_ns(arrivals[-1]) - started_ns(arrivals[0])) / 1e6
            raise SoftMismatch(f"at most {most}", f"{len(arrivals)} in {span:,.0f} ms", rules.GATEWAY_RETRIES, "tries")
        if len(arrivals) > 1 and all(_is_same_refusal(each, arrivals[0]) for each in arrivals):
            talk.warn(SoftMismatch("one", str(len(arrivals)), rules.GATEWAY_RETRIES, "tries after a 400"))


def _is_same_refusal(arrival: Analysis, first: Analysis) -> bool:
    """A request that has been mended is worth another try."""
    return arrival.status == 400 and arrival.exchange.request.body == first.exchange.request.body


def check_no_early_retry(talk: Conversation) -> None:
    for _, arrivals in _failures(talk):
        for refused, again in pairwise(arrivals):
            asked, waited = retry_after(refused.exchange.response) or 0, (started_ns(again) - started_ns(refused)) / 1e9
            if waited < asked - _TIMER_SLACK:
                raise SoftMismatch(f"{asked:g} s", f"{waited * 1000:,.0f} ms", rules.GATEWAY_RETRIES, "wait")


def check_key_hidden(talk: Conversation) -> None:
    for analysis, arrivals in both_sides(talk):
        if not arrivals:
            raise Inconclusive("the request did not reach the upstream")
        if mismatch := upstream_of(talk).shown_key(analysis):
            raise mismatch


def check_retry_unseen(talk: Conversation) -> None:
    """A gateway that has passed on half a stream cannot ask again from the start."""
    for analysis, arrivals in both_sides(talk):
        talk.expect_error(analysis)
        if not arrivals or _answered(arrivals[0]):
            raise Inconclusive("the upstream did not fail")
        talk.log.set_aside.add(analysis)  # other scenarios judge how a failure shows
        last, text = arrivals[-1], analysis.reply.text
        if len(last.prompt.turns) > len(arrivals[0].prompt.turns):
            raise Skip("the gateway asks the model to go on, which a script cannot do")
        whole = not _answered(analysis) or text == last.reply.text
        if _answered(last) and not (whole and last.reply.text.startswith(text)):
            raise Changed(rules.GATEWAY_REPLY, "answer after a retry", (shown(last.reply.text), shown(text)))


def wait_for_gateway(talk: Conversation) -> None:
    """It may still be cooling down after another scenario."""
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
    """Without the scenario's script, for as long as a cooldown may take. After one that never ended, just once."""
    upstream = upstream_of(talk).upstream
    end, pause = time.monotonic() + _LONGEST_COOLDOWN, _PAUSE_SECONDS
    while True:
        prompt = simplest_prompt(talk.server, stream=talk.prompt.stream, turns=[Turn("user", filler.new_mark())])
        (analysis,) = talk.send_aside([talk.server.generation(talk.api, prompt)])
        talk.expect_error(analysis)
        upstream.stays_down = bool(analysis.unanswered) and (upstream.stays_down or time.monotonic() >= end)
        yield analysis
        if upstream.stays_down:
            return
        time.sleep(pause)
        pause = min(2 * pause, 4.0)
