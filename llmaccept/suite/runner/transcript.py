"""`--show`: each request and reply of a scenario, for whoever is writing it."""

from llmaccept.report.terminal import say
from llmaccept.suite.runner.matrix import Case
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.findings import quote, shorten

_LONGEST = 4000


def show_transcript(case: Case, talk: Conversation) -> None:
    lines = [line for analysis in talk.log.analyses for line in _lines(analysis)]
    if lines:
        say(f"\n{case.key}", "bold")
        say(talk.server.mask.text("\n".join(lines)))


def _lines(analysis: Analysis) -> list[str]:
    request, reply = analysis.exchange.request, analysis.reply
    body = (request.encoded_body() or b"").decode(errors="replace")
    lines = [f"> {request.method} {request.path}", f"> {shorten(body, _LONGEST)}"]
    lines.append(f"< {analysis.status or analysis.exchange.error} in {analysis.timing.total_ms or 0:,.0f} ms")
    for choice in reply.choices:
        lines += [f"< reasoning: {quote(choice.reasoning, _LONGEST)}"] if choice.reasoning else []
        lines += [f"< call: {call.name} {shorten(call.arguments, _LONGEST)}" for call in choice.calls]
        lines.append(f"< answer ({choice.finish}): {quote(choice.text, _LONGEST)}")
    if not reply.choices:
        lines.append(f"< {shorten(analysis.exchange.response.body[: 2 * _LONGEST].decode(errors='replace'), _LONGEST)}")
    elif reply.usage:
        lines.append(f"< {reply.usage.input} tokens in, {reply.usage.output} out")
    return lines + [f"! {finding.level} {finding.rule}: {finding.message}" for finding in analysis.findings]
