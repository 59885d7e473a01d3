"""Tool calls held against the tools and the choice that the prompt gave."""

import re

from llmaccept.wire.checks.markup import MARKUP
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.prompt import Call, Prompt
from llmaccept.wire.model.reply import Choice
from llmaccept.wire.schema import validation_error
from llmaccept.wire.shape import parse_object


def check_calls(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    calls = choice.calls
    if not calls:
        _check_no_call(prompt, choice, spent, findings)
        return
    names = quote([call.name for call in calls])
    if prompt.tool_choice == "none" or not (prompt.tools or prompt.server_tools or prompt.stored_tools):
        findings.add("tools.forbidden", "calls", "none", names)
        return
    if prompt.parallel_calls is False and len(calls) > 1:
        findings.add("tools.parallel", "calls", "at most one", names)
    ids = [call.id for call in calls if call.id]
    if len(set(ids)) < len(ids):
        findings.add("tools.duplicate-id", "call id", "distinct ids", quote(ids))
    for call in calls:
        _check_name(prompt, call, findings)
        _check_arguments(prompt, call, choice, spent and call is calls[-1], findings)


def _check_no_call(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    if findings.has("text.markup", "shape.field") and MARKUP.search(choice.text):
        return
    if choice.finish == "tool_calls":
        findings.add("finish.calls-absent", "finish reason", "a call to go with it", "none")
    elif prompt.tool_choice == "required" and not prompt.server_tools:
        rule = "tools.choice-cut" if spent or choice.finish == "length" else "tools.choice"
        findings.add(rule, "calls", f"a call of {' or '.join(prompt.tool_names) or 'a tool'}", quote(choice.text))
    elif prompt.tools and prompt.tool_choice != "none" and not prompt.json:
        names = "|".join(re.escape(tool.name) for tool in prompt.tools)
        as_json = rf'"(?:name|tool|function)"\s*:\s*"(?:{names})"\s*,\s*"(?:arguments|parameters|args|input)"'
        if re.search(rf"{as_json}|\A\W*(?:{names})\s*(?:\(\s*\w+\s*=|\(?\s*\{{)", choice.text):
            findings.add("tools.as-text", "text", "a structured call", quote(choice.text))


def _check_name(prompt: Prompt, call: Call, findings: Findings) -> None:
    offered = [tool.name for tool in prompt.tools]
    if not call.name or prompt.server_tools or prompt.stored_tools or MARKUP.search(call.name):
        return
    if call.name not in offered:
        promised = prompt.tool_choice == "required" or all(tool.strict for tool in prompt.tools)
        findings.add("tools.unoffered" if promised else "tools.invented", "call name", quote(offered), quote(call.name))
    elif prompt.tool_names and call.name not in prompt.tool_names:
        findings.add("tools.choice", "calls", f"a call of {' or '.join(prompt.tool_names)}", quote(call.name))


def _check_arguments(prompt: Prompt, call: Call, choice: Choice, at_cap: bool, findings: Findings) -> None:
    if choice.finish == "length" and call is choice.calls[-1]:
        return
    arguments = parse_object(call.arguments)
    if arguments is None:
        if at_cap:
            findings.add("finish.cut-call", "finish reason", "a cut", f"a finished call with {quote(call.arguments)}")
        elif not findings.has("text.markup", "messages.block", "responses.deltas") and (
            call.arguments or not findings.has("shape.field")
        ):
            findings.add("tools.arguments", "arguments", "a JSON object", quote(call.arguments))
        return
    tool = next((tool for tool in prompt.tools if tool.name == call.name), None)
    explained = findings.has("shape.field", "messages.delta-type", "messages.block")
    if (
        tool
        and tool.parameters
        and (error := validation_error(arguments, tool.parameters))
        and not (explained and not arguments)
    ):
        findings.add(
            "tools.strict-schema" if tool.strict else "tools.schema", "arguments", "a fit to the schema", error
        )
