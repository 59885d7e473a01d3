"""Tool calls held against the tools and the choice that the prompt gave."""

import re

from llmaccept.wire import rules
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
        findings.add(rules.TOOLS_FORBIDDEN, "calls", "none", names)
        return
    if prompt.parallel_calls is False and len(calls) > 1:
        findings.add(rules.TOOLS_PARALLEL, "calls", "at most one", names)
    ids = [call.id for call in calls if call.id]
    if len(set(ids)) < len(ids):
        findings.add(rules.TOOLS_DUPLICATE_ID, "call id", "distinct ids", quote(ids))
    for call in calls:
        _check_name(prompt, call, findings)
        _check_arguments(prompt, call, choice, spent and call is calls[-1], findings)


def _check_no_call(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    if findings.has(rules.TEXT_MARKUP, rules.SHAPE_FIELD) and MARKUP.search(choice.text):
        return
    if choice.finish == "tool_calls":
        findings.add(rules.FINISH_CALLS_ABSENT, "finish reason", "a call to go with it", "none")
    elif prompt.tool_choice == "required" and not prompt.server_tools:
        rule = rules.TOOLS_CHOICE_CUT if spent or choice.finish == "length" else rules.TOOLS_CHOICE
        findings.add(rule, "calls", f"a call of {' or '.join(prompt.tool_names) or 'a tool'}", quote(choice.text))
    elif prompt.tools and prompt.tool_choice != "none" and not prompt.json:
        names = "|".join(re.escape(tool.name) for tool in prompt.tools)
        as_json = rf'"(?:name|tool|function)"\s*:\s*"(?:{names})"\s*,\s*"(?:arguments|parameters|args|input)"'
        if re.search(rf"{as_json}|\A\W*(?:{names})\s*(?:\(\s*\w+\s*=|\(?\s*\{{)", choice.text):
            findings.add(rules.TOOLS_AS_TEXT, "text", "a structured call", quote(choice.text))


def _check_name(prompt: Prompt, call: Call, findings: Findings) -> None:
    offered = [tool.name for tool in prompt.tools]
    if not call.name or prompt.server_tools or prompt.stored_tools or MARKUP.search(call.name):
        return
    if call.name not in offered:
        promised = prompt.tool_choice == "required" or all(tool.strict for tool in prompt.tools)
        findings.add(
            rules.TOOLS_UNOFFERED if promised else rules.TOOLS_INVENTED, "call name", quote(offered), quote(call.name)
        )
    elif prompt.tool_names and call.name not in prompt.tool_names:
        findings.add(rules.TOOLS_CHOICE, "calls", f"a call of {' or '.join(prompt.tool_names)}", quote(call.name))


def _check_arguments(prompt: Prompt, call: Call, choice: Choice, at_cap: bool, findings: Findings) -> None:
    if choice.finish == "length" and call is choice.calls[-1]:
        return
    arguments = parse_object(call.arguments)
    if arguments is None:
        if at_cap:
            findings.add(
                rules.FINISH_CUT_CALL, "finish reason", "a cut", f"a finished call with {quote(call.arguments)}"
            )
        elif not findings.has(rules.TEXT_MARKUP, rules.MESSAGES_BLOCK, rules.RESPONSES_DELTAS) and (
            call.arguments or not findings.has(rules.SHAPE_FIELD)
        ):
            findings.add(rules.TOOLS_ARGUMENTS, "arguments", "a JSON object", quote(call.arguments))
        return
    tool = next((tool for tool in prompt.tools if tool.name == call.name), None)
    explained = findings.has(rules.SHAPE_FIELD, rules.MESSAGES_DELTA_TYPE, rules.MESSAGES_BLOCK)
    if (
        tool
        and tool.parameters
        and (error := validation_error(arguments, tool.parameters))
        and not (explained and not arguments)
    ):
        findings.add(
            rules.TOOLS_STRICT_SCHEMA if tool.strict else rules.TOOLS_SCHEMA, "arguments", "a fit to the schema", error
        )
