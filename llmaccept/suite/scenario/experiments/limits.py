"""Whether limits hold, and are reported."""

import random
import re
import string

from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Missing, expect, too_costly
from llmaccept.targets.gaps import CONTEXT, Cause, Gap
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.error_format import BUSY_STATUSES
from llmaccept.wire.findings import quote
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.rules import RULES, Rule
from llmaccept.wire.shape import ABSENT

_MEANT = "text before the stop sequence"
_ROOM_FOR_OVERSIZED = 5  # contexts: the prompt has 2.2 bytes for each token of one, and the run must go on after it


def defer_to(talk: Conversation, *wanted: Rule) -> None:
    """If one of these rules has failed the reply already, that is the cause, and this step adds none."""
    for finding in talk.focus.findings if talk.focus else ():
        if (rule := RULES[finding.rule]) in wanted:
            raise Mismatch(finding.expected, finding.got, rule, finding.field)


def check_answer_comes_through(talk: Conversation) -> None:
    if not talk.answer.strip():
        usage = talk.reply.usage
        if usage and usage.output - usage.reasoning <= 2:  # the end token, and perhaps a line break
            raise Inconclusive("the model ended without a word")
        raise Mismatch("an answer", "nothing", rules.TEXT_EMPTY, "text")


def check_cut_reported(talk: Conversation) -> None:
    """An answer can end by itself on its last allowed token, but not under two different limits."""
    analysis = talk.usable(next(talk.responses()))
    defer_to(talk, rules.LIMIT_TOKENS, rules.FINISH_CUT_CALL, rules.FINISH_MISSING, rules.FINISH_UNKNOWN)
    reply, cap = analysis.reply, analysis.prompt.max_tokens or 0
    if reply.first.finish == "length":
        return
    if reply.usage and reply.usage.output >= cap:
        control = talk.control(max_tokens=(talk.prompt.max_tokens or 0) + 5)
        usage = control.reply.usage
        if control.reply.first.finish == "length":
            return
        if usage and usage.output >= (control.prompt.max_tokens or 0):
            raise Mismatch(f"a cut at {cap} tokens", "a natural end", rules.FINISH_CAP_UNREPORTED, "finish reason")
    raise Inconclusive("the model ended its answer before the limit")


def ask_with_own_stop(talk: Conversation) -> None:
    """The stop sequence runs from within one word into the next, so that it spans tokens."""
    text = talk.answer
    pairs = [match for match in re.finditer(r"(?<=\w)(?=(\w\w \w\w+))", text) if text.find(match[1]) == match.start()]
    late = [match for match in pairs if match.start() >= 8]
    if not late:
        raise Inconclusive("the answer is too short to take a stop sequence from")
    chosen = late[len(late) // 2]
    talk.prompt.stop, talk.notes[_MEANT] = [chosen[1]], text[: chosen.start()]
    talk.send([], after=talk.history.turns)


def check_stopped(talk: Conversation) -> None:
    if _MEANT not in talk.notes:
        raise CannotRun('This step needs "I ask again with a stop sequence taken from the answer" before it.')
    choice, stop, meant = talk.choice, talk.prompt.stop[0], talk.notes[_MEANT]
    defer_to(talk, rules.LIMIT_STOP, rules.MESSAGES_STOP_REASON, rules.FINISH_MISSING, rules.FINISH_UNKNOWN)
    text = choice.text.removesuffix(stop)
    if text.strip() != meant.strip():
        leaked = text.startswith(meant) and stop.startswith(text[len(meant) :])
        if not (leaked or meant.startswith(text)) or not talk.control(stop=[]).reply.text.startswith(meant + stop):
            raise Inconclusive("the model did not repeat its answer as far as the stop sequence")
        raise Mismatch(f"the text up to {quote(stop)}, ending {quote(meant[-30:])}", f"one ending {quote(text[-30:])}")
    expect(choice.finish == "stop", "a stop as the finish reason", quote(choice.finish))
    if talk.api.reports_stop_sequence and choice.stop_sequence != stop:
        raise Mismatch('the reason "stop_sequence"', "a natural end", rules.MESSAGES_STOP_REASON, "stop_sequence")


def turned_away(analysis: Analysis) -> bool:
    return analysis.status in (401, *BUSY_STATUSES)


def doubt_if_turned_away(talk: Conversation, analysis: Analysis) -> None:
    if turned_away(analysis):
        talk.doubt(f"the server did not look at the request ({analysis.refusal})")


def need_context(talk: Conversation, tokens: int) -> None:
    if (size := talk.server.context_size or tokens) < tokens:
        cause: Cause = "declared absent" if talk.server.target.context_size else "context too small"
        raise Missing(Gap(CONTEXT, cause, f"the context holds only {size:,} tokens"))


def ask_beyond_context(talk: Conversation) -> None:
    if (size := talk.server.context_size) is None:
        raise Missing(
            Gap(CONTEXT, "context unknown", 'the context size is not known: set "context_size" in the target')
        )
    if talk.server.ceiling and talk.server.ceiling.left < _ROOM_FOR_OVERSIZED * size:
        raise too_costly("a prompt that is larger than the context")
    # One letter is a token too, and keeps the body under the size limits of proxies.
    letters = random.Random(0).choices(string.ascii_lowercase, k=size + size // 10)
    (analysis,) = talk.send([Turn("user", " ".join(letters))])
    talk.log.capabilities.add(CONTEXT)
    doubt_if_turned_away(talk, analysis)
    if analysis.reply.usage and analysis.reply.usage.input > size:
        raise Inconclusive(f"the server took {analysis.reply.usage.input:,} tokens, so its context is above {size:,}")


def warn_unless_too_long(talk: Conversation) -> None:
    for analysis in talk.responses():
        body, errors = analysis.exchange.response.body.decode(errors="replace"), talk.api.errors
        if not turned_away(analysis) and not re.search(errors.too_long_signs, body, re.I):
            words = quote(errors.too_long.format(size="N", limit="M"), 100)
            talk.warn(Mismatch(f"words like {words}", analysis.refusal or "an answer", rules.ERROR_TOO_LONG, "message"))


def input_growth(talk: Conversation) -> int:
    """How many more input tokens the latest request counts than the one before."""
    if not talk.history.previous.analyses:
        raise CannotRun("This step compares two requests, but there was only one.")
    before, after = (talk.usable(analyses[0]) for analyses in (talk.history.previous.analyses, talk.latest))
    for analysis in (before, after):
        talk.focus = analysis
        defer_to(talk, rules.USAGE_MISSING, rules.USAGE_ZERO)
    counts = [analysis.reply.usage.input if analysis.reply.usage else ABSENT for analysis in (before, after)]
    if ABSENT in counts:
        raise Inconclusive("the server gave no token counts")
    return counts[1] - counts[0]
