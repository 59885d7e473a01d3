"""Whether a request that has one trait is served, and whether that trait takes effect."""

from functools import partial
from time import monotonic

from llmaccept.client.transport import DEFAULT_OPTIONS, Leave, Listener, SendOptions
from llmaccept.profiles.requests import PADDING, PADDING_WORDS, plain_prompt, prompt_with, request_with
from llmaccept.profiles.trait import Form, Trait
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.limits import input_growth, need_context
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, NotApplicable, too_costly
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.capabilities import PLAIN_QUESTION
from llmaccept.wire.error_format import BUSY_STATUSES
from llmaccept.wire.model.exchange import Response
from llmaccept.wire.model.prompt import Turn

LEAST_GROWTH = 30
_ENOUGH_BYTES, _ENOUGH_SECONDS = 12_000, 3.0


def add_trait(talk: Conversation, trait: Trait) -> None:
    """For every later request of the scenario."""
    form = _form(talk, trait)
    for name, value in prompt_with(form)[1].items():
        setattr(talk.prompt, name, value)
    talk.next.edits.append(partial(request_with, form, talk.api))


def check_served(talk: Conversation, trait: Trait) -> None:
    form = _form(talk, trait)
    if form.limit and talk.server.ceiling:
        raise too_costly(f"a request with {trait.name}")
    if not _is_answered(talk, trait, form):
        return
    unpadded, reply_id = talk.history.latest, talk.reply.id
    if form.continued_by and _is_answered(talk, trait, form, reply_id=reply_id) and (growth := input_growth(talk)) < 1:
        _blame_trait(talk, trait, form, "the earlier turns", growth)
    for place in range(form.places):
        if _is_answered(talk, trait, form, place):
            talk.history.previous = unpadded
            if (growth := input_growth(talk)) < LEAST_GROWTH:
                where = f"text {place + 1} of {form.places}" if form.places > 1 else "it"
                _blame_trait(talk, trait, form, f"{PADDING_WORDS} more words in {where}", growth)


def _blame_trait(talk: Conversation, trait: Trait, form: Form, added: str, growth: int) -> None:
    """A plain request with a longer question is the control."""
    focus, (turns, settings) = talk.focus, plain_prompt("question")
    settings |= {"stream": True} if form.limit else {}
    questions = (turns, [Turn("user", PLAIN_QUESTION + PADDING)])
    plain, padded = talk.send_aside([talk.next.generation(each, **settings) for each in questions])
    talk.log.lenient.update((plain, padded))
    if counts_follow_prompt(talk, plain, padded):
        talk.focus = focus
        raise Mismatch(f"more input tokens for {added}", f"{growth:+}", rules.TRAIT_DROPPED, trait.name)


def counts_follow_prompt(talk: Conversation, plain: Analysis, padded: Analysis) -> bool:
    """If a longer question does not count either, the counts say nothing of what reaches the model."""
    if (growth_between(plain, padded) or 0) >= LEAST_GROWTH:
        return True
    talk.warn(Mismatch("a count that grows with the prompt", "the same", rules.USAGE_IMPLAUSIBLE, "input tokens"))
    return False


def growth_between(before: Analysis, after: Analysis) -> int | None:
    counts = [each.reply.usage.input if each.reply.usage else 0 for each in (before, after)]
    return counts[1] - counts[0] if min(counts) > 0 else None


def _form(talk: Conversation, trait: Trait) -> Form:
    if (form := trait.form_on(talk.api)) is None:
        raise NotApplicable(f"the {talk.api.name} API does not have {trait.name}")
    talk.log.traits.append(trait.name)
    talk.next.need(*form.needs)
    need_context(talk, form.context)
    return form


def _is_answered(talk: Conversation, trait: Trait, form: Form, place: int | None = None, reply_id: str = "") -> bool:
    """False if it is refused, and may be. The trait is blamed if it fails twice, with the control answered between."""
    if (first := _first_failure(talk, form, place, reply_id)) is None:
        return True
    talk.expect_error(first)
    if _failure(_control(talk, form)):
        raise Inconclusive("the model says nothing, even without this trait")
    if form.may_refuse and not talk.next.required and 400 <= first.status < 500:
        return False
    if (second := _first_failure(talk, form, place, reply_id)) is None:
        talk.log.expected_errors.remove(first)  # it is no less a failure for having passed
        return True
    talk.expect_error(second)
    if not second.unanswered and not lost_tokens(second):
        raise Inconclusive("the model ended without a word")
    talk.log.set_aside.update((first, second))
    raise Mismatch("an answer, as without it", _failure(second) or "", rules.TRAIT_REFUSED, trait.name)


def _first_failure(talk: Conversation, form: Form, place: int | None, reply_id: str) -> Analysis | None:
    """One that says nothing about the request, as from a busy server, ends the step."""
    for analysis in _send(talk, form, place, reply_id):
        talk.focus = analysis
        busy = analysis.status in BUSY_STATUSES or analysis.exchange.ending in ("exhausted", "unreachable")
        if _failure(analysis) and not busy:
            return analysis
        talk.usable(analysis)
    return None


def _send(talk: Conversation, form: Form, place: int | None, reply_id: str) -> list[Analysis]:
    turns, settings = prompt_with(form)
    if form.limit:
        settings["stream"] = True  # or it could not be left early
    talk.next.options = SendOptions(leaving_early() if form.limit else None, keep_alive=form.connection_uses > 1)
    talk.next.edits.append(partial(request_with, form, talk.api, place=place, reply_id=reply_id))
    try:
        analyses = talk.send(turns, form.connection_uses, **settings)
    finally:
        talk.next.edits.pop()
        talk.next.options = DEFAULT_OPTIONS
    talk.log.lenient.update(analyses)
    return analyses


def _control(talk: Conversation, form: Form) -> Analysis:
    """If this is refused too, that ends the step, and the trait is not blamed."""
    turns, settings = plain_prompt(form.base)
    settings |= {"stream": True} if form.limit else {}
    (control,) = talk.send_aside([talk.next.generation(turns, **settings)])
    talk.log.lenient.add(control)
    return talk.usable(control)


def _failure(analysis: Analysis) -> str | None:
    """What came, if it was no answer. A reply in a wrong shape is left to the rules."""
    if analysis.refusal or analysis.exchange.ending not in ("complete", "left"):
        return analysis.refusal or analysis.exchange.error
    if analysis.breaks(rules.STREAM_CUT):
        return "a stream that broke off"
    reply, choice = analysis.reply, analysis.reply.first
    answered = choice.text.strip() or choice.calls or choice.provider_calls or choice.refusal or reply.reasoned
    return None if answered or analysis.unreadable else "an empty reply"


def lost_tokens(analysis: Analysis) -> bool:
    """Whether more was generated than an end token and a line break, and was not cut by the limit."""
    usage = analysis.reply.usage
    return usage is not None and usage.output > 2 and analysis.reply.first.finish != "length"


def leaving_early() -> Listener:
    """So that a model that never ends its answer costs little."""
    size, first = 0, 0.0

    def listen(response: Response, data: bytes) -> None:
        nonlocal size, first
        if data and response.status == 200:
            size, first = size + len(data), first or monotonic()
            if size > _ENOUGH_BYTES or (size > _ENOUGH_BYTES / 4 and monotonic() - first > _ENOUGH_SECONDS):
                raise Leave

    return listen
