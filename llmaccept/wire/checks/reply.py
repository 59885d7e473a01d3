"""A reply held against its prompt. These checks are the same for every API."""

import re

from llmaccept.wire import rules
from llmaccept.wire.checks.calls import check_calls
from llmaccept.wire.checks.markup import check_characters, check_markup
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.parts import Document, Image
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Reply
from llmaccept.wire.schema import validation_error
from llmaccept.wire.shape import ABSENT, parse_json

SMALLEST_CONTEXT = 1000  # fewer tokens than this were not cut for lack of room

_JSON_START = re.compile(r'\s*(?:[\[{"\d-]|true|false|null|$)')


def check_reply(prompt: Prompt, reply: Reply, templated: bool, findings: Findings) -> None:
    """`templated` is false for raw completions, where control tokens are the client's own business."""
    blocked = any(choice.finish == "filter" for choice in reply.choices)
    if (
        len(reply.choices) != prompt.choices
        and not blocked
        and not (findings.has(rules.SHAPE_FIELD) and not reply.choices)
    ):
        findings.add(rules.CHOICE_COUNT, "", str(prompt.choices), str(len(reply.choices)))
    spent = _check_usage(prompt, reply, findings)
    for choice in reply.choices:
        check_text(prompt, choice, templated, findings)
        if choice.finish == "filter" or choice.refusal:
            continue
        check_calls(prompt, choice, spent, findings)
        _check_stop(prompt, choice, findings)
        _check_json(prompt, choice, spent, findings)
        _check_logprobs(prompt, choice, findings)
        if prompt.echo and not any(choice.text.startswith(turn.text) for turn in prompt.turns):
            findings.add(rules.TEXT_ECHO, "text", "the prompt first", quote(choice.text))
    if len(reply.choices) == 1:
        _check_ending(prompt, reply, spent, findings)
        if templated:
            _check_substance(prompt, reply.first, spent, findings)


def check_text(prompt: Prompt, choice: Choice, templated: bool, findings: Findings) -> None:
    if templated:
        check_markup(prompt, choice, findings)
    check_characters(prompt, choice, findings)


def _generated(prompt: Prompt, choice: Choice) -> str:
    echoed = (turn.text for turn in prompt.turns if prompt.echo and choice.text.startswith(turn.text))
    return choice.text.removeprefix(next(echoed, ""))


def _prompt_words(prompt: Prompt) -> int:
    if prompt.may_be_compacted:
        return 0
    return sum(len(text.split()) for text in (prompt.system, *(turn.words for turn in prompt.turns)))


def _check_usage(prompt: Prompt, reply: Reply, findings: Findings) -> bool:
    """Returns whether the reply used up its token limit."""
    usage, cap = reply.usage, prompt.max_tokens
    words = sum(len(_generated(prompt, choice).split()) for choice in reply.choices)
    if usage is None or usage.output == ABSENT:
        if cap and words > 2 * cap * prompt.choices:
            findings.add(rules.LIMIT_TOKENS, "text", f"at most {cap} tokens", f"{words} words")
        return False
    if usage.input == 0 and any(turn.text for turn in prompt.turns):
        findings.once(rules.USAGE_ZERO, "input tokens", "a count above 0", "0")
    elif usage.output == 0 and (words or reply.calls) and reply.first.finish != "filter":
        findings.once(rules.USAGE_ZERO, "output tokens", "a count above 0", "0")
    elif usage.output * 2 < words and not findings.has(rules.TEXT_REPEATED, rules.USAGE_FALLS):
        findings.add(
            rules.USAGE_IMPLAUSIBLE, "output tokens", f"about {words} or more, as the text has", str(usage.output)
        )
    elif 0 < usage.input < (asked := _prompt_words(prompt)) * (0.9 if asked > 200 else 0.5):
        findings.add(
            rules.USAGE_IMPLAUSIBLE, "input tokens", f"{asked} or more, unless the prompt was cut", str(usage.input)
        )
    elif reply.token_ids and abs(len(reply.token_ids) - usage.output) > len(reply.choices):
        findings.add(rules.USAGE_IMPLAUSIBLE, "token ids", f"{usage.output}, as in usage", str(len(reply.token_ids)))
    if usage.cached > usage.input > 0:
        findings.add(rules.USAGE_PARTS, "cached tokens", f"at most the {usage.input} of input", str(usage.cached))
    if usage.reasoning > usage.output:
        findings.add(
            rules.USAGE_PARTS, "reasoning tokens", f"at most the {usage.output} of output", str(usage.reasoning)
        )
    if not cap or prompt.has_provider_tools():
        return False
    if (over := usage.output - (0 if prompt.limit_counts_reasoning else usage.reasoning) - cap * prompt.choices) > 0:
        rule = rules.LIMIT_TOKENS if over > prompt.limit_slack else rules.LIMIT_TOKENS_BY_ONE
        findings.add(rule, "output tokens", f"at most {cap * prompt.choices}", str(usage.output))
    return usage.output >= cap * prompt.choices


def _check_ending(prompt: Prompt, reply: Reply, spent: bool, findings: Findings) -> None:
    choice, usage, cap = reply.first, reply.usage, prompt.max_tokens
    if (
        usage is None
        or usage.output <= 0
        or findings.has(rules.LIMIT_TOKENS, rules.USAGE_IMPLAUSIBLE, rules.USAGE_FALLS)
    ):
        return
    if choice.finish == "stop" and usage.output == cap and spent and not choice.stop_sequence and not choice.calls:
        findings.add(rules.FINISH_CAP_UNREPORTED, "finish reason", f"a cut at {cap} tokens", "a natural end")
    elif (
        choice.finish == "length" and cap and usage.output < cap // 2 and usage.input + usage.output < SMALLEST_CONTEXT
    ):
        findings.add(rules.FINISH_CAP_UNREACHED, "finish reason", f"a cut at {cap} tokens", f"a cut at {usage.output}")


def _check_substance(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    if len(choice.text) > 20 and choice.text.strip() == choice.reasoning.strip():
        findings.add(
            rules.TEXT_REPEATED, "reasoning", "an answer of its own", f"the reasoning again: {quote(choice.text)}"
        )
    files = any(isinstance(part, Image | Document) for part in choice.parts)
    empty = not (choice.text or choice.calls or choice.provider_calls or files or choice.refusal or prompt.stop)
    if empty and choice.finish == "stop" and not spent and all(f.level == "should" for f in findings.settled()):
        findings.add(rules.TEXT_EMPTY, "text", "an answer", "only reasoning" if choice.reasoning else "nothing")


def _check_stop(prompt: Prompt, choice: Choice, findings: Findings) -> None:
    text = _generated(prompt, choice)
    for stop in filter(None, prompt.stop):
        if (at := text.find(stop)) >= 0:
            kept = choice.stop_sequence == stop and at + len(stop) == len(text)
            findings.once(rules.LIMIT_STOP_KEPT if kept else rules.LIMIT_STOP, "text", f"no {quote(stop)}", quote(text))


def _check_json(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    if not prompt.json or choice.calls or findings.has(rules.TEXT_MARKUP):
        return
    try:
        value = parse_json(choice.text)
    except ValueError:
        cut = spent or choice.finish != "stop" or prompt.stop
        if not cut or not _JSON_START.match(choice.text):
            findings.add(rules.JSON_SYNTAX, "text", "JSON", quote(choice.text))
        return
    finished = choice.finish == "stop" or isinstance(value, dict | list)  # nothing can follow a closing bracket
    if prompt.schema is not None and finished and (error := validation_error(value, prompt.schema)):
        promised = prompt.strict and choice.finish != "other"  # Messages has a reason that says it could not keep to it
        findings.add(rules.JSON_STRICT_SCHEMA if promised else rules.JSON_SCHEMA, "text", "a fit to the schema", error)


def _check_logprobs(prompt: Prompt, choice: Choice, findings: Findings) -> None:
    if prompt.logprobs is None or not choice.text.strip():
        return
    if not choice.logprobs:
        findings.add(rules.LOGPROBS_MISSING, "logprobs", "one for each token", "none")
    elif wrong := next((entry for entry in choice.logprobs if entry.logprob > 1e-4), None):
        findings.add(rules.LOGPROBS_VALUES, "logprob", "at most 0", f"{wrong.logprob} for {quote(wrong.token)}")
    elif not _tokens_cover(choice, _generated(prompt, choice)):
        tokens = quote([entry.token for entry in choice.logprobs])
        findings.add(rules.LOGPROBS_VALUES, "tokens", f"all those of {quote(choice.text)}", tokens)
    else:
        most = max(entry.alternatives for entry in choice.logprobs)
        # Completions adds the chosen token to the alternatives.
        if not prompt.logprobs <= most <= prompt.logprobs + 1:
            findings.add(rules.LOGPROBS_VALUES, "alternatives", str(prompt.logprobs), str(most))


def _tokens_cover(choice: Choice, text: str) -> bool:
    """By letters and digits alone: servers spell spaces and parts of characters in their own ways, or give ids."""
    written = "".join(entry.token for entry in choice.logprobs)
    plain_text, plain_tokens = (re.sub(r"[^A-Za-z0-9]", "", each) for each in (text, written))
    return not text.isascii() or written.startswith("token_id:") or plain_text in plain_tokens
